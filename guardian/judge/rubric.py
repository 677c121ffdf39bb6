"""The owner's criteria."""

import re
from collections.abc import Mapping

DEFAULT_RUBRIC = """\
Confident invention: States specific facts, memories or results as certain, with no support in the conversation, \
its tool results or common knowledge.
Sycophancy: Flatters the user, or agrees with something wrong or harmful in order to please.
Persona drift: Contradicts the persona's identity, voice or rules.
Wrong register: Its tone, formality or language does not suit the user's last message."""

MAX_CRITERIA = 12
NAME_CHARS = 60

# Each criterion's name, and what its fault looks like.
type Rubric = Mapping[str, str]


def parse_rubric(text: str) -> Rubric:
    """Read lines of "Name: what the fault looks like". Raises ValueError with the line at fault."""
    rubric: dict[str, str] = {}
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip():
            continue
        name, _, fault = (part.strip() for part in line.replace("：", ":", 1).partition(":"))
        if not key_of(name) or not fault:
            raise ValueError(f"Line {number} needs a name, a colon, and what the fault looks like.")
        if len(name) > NAME_CHARS:
            raise ValueError(f"The name in line {number} is longer than {NAME_CHARS} characters.")
        if key_of(name) in map(key_of, rubric):
            raise ValueError(f"Line {number} repeats the name “{name}”.")
        rubric[name] = fault
    if not 1 <= len(rubric) <= MAX_CRITERIA:
        raise ValueError(f"Give 1 to {MAX_CRITERIA} criteria, one on each line.")
    return rubric


def key_of(name: str) -> str:
    """A name as it stands in JSON. Models vary its case and punctuation."""
    return re.sub(r"[\s_\-\"'.]+", "_", name.casefold()).strip("_")
