"""What the gate says about a reply."""

from dataclasses import dataclass, field

type Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Finding:
    """One rule's observation. `start` and `end` are offsets into the raw reply."""

    rule: str
    start: int
    end: int
    value: float
    threshold: float
    enforced: bool


@dataclass(frozen=True, slots=True)
class Verdict:
    """The healed text of a reply, and how it came about."""

    text: str
    findings: list[Finding] = field(default_factory=list)
    kept: list[Span] = field(default_factory=list)
    """The spans of the raw reply that, joined, make up `text`."""
    reasoning: str = ""
    """The content of a closed leading reasoning block."""
    unwrapped: bool = False
    """Only a closed wrapper was removed, so the answer is whole."""
    substantive: bool = True
    """`text` is worth sending."""

    @property
    def tripped(self) -> bool:
        return any(finding.enforced for finding in self.findings)

    @property
    def flagged(self) -> bool:
        return bool(self.findings)
