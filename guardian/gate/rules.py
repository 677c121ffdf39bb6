"""The catalogue of rules: their names, plain words and thresholds. The names are stored in databases."""

from dataclasses import dataclass
from enum import StrEnum

from guardian.gate.verdict import Finding


class Mode(StrEnum):
    ENFORCE = "enforce"
    REPORT = "report"
    OFF = "off"


type Value = float | tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Parameter:
    """A number that the owner can tune or, where the default is a tuple, a list of texts with bounded lengths."""

    name: str
    label: str
    default: Value
    minimum: float
    maximum: float
    help: str

    @property
    def whole(self) -> bool:
        """Only whole numbers make sense."""
        return isinstance(self.default, int)


@dataclass(frozen=True, slots=True)
class Rule:
    """A finding's value reaches the rule's first parameter. A rule without numbers fires on sight, as 1 of 1."""

    name: str
    title: str
    explanation: str
    sentence: str
    """The template for `explain`."""
    parameters: tuple[Parameter, ...] = ()
    default_mode: Mode = Mode.ENFORCE
    style: bool = False
    tunable: bool = True
    """False for entries that only name and explain a kind of finding."""


_CATALOGUE = (
    Rule(
        "loop",
        "Loop",
        "The same word, sentence or paragraph comes again and again in a row, perhaps with rising numbers.",
        "The same text came {value:,.0f} times in a row; the limit is {threshold:,.0f}.",
        (
            Parameter(
                "min_repeats", "Repeats", 8, 3, 10_000,
                "How many copies of a sentence make a loop. Paragraphs need fewer, single words more.",
            ),
            Parameter(
                "min_chars", "Shortest loop", 200, 20, 100_000,
                "Shorter runs, in characters, pass as emphasis or laughter unless they are the whole reply.",
            ),
        ),
    ),
    Rule(
        "low_diversity",
        "Going in circles",
        "The end of the reply says almost nothing new: it reuses earlier phrases, reordered or slightly changed.",
        "{value:.0%} of the ending repeats earlier phrases; the limit is {threshold:.0%}.",
        (
            Parameter(
                "max_repeated", "Repeated share", 0.8, 0.5, 1,
                "The share of the ending's phrases that already occurred earlier in the reply, from 0.5 to 1.",
            ),
            Parameter("min_chars", "Shortest stretch", 240, 100, 100_000, "How many characters must be that stale."),
        ),
    ),
    Rule(
        "tool_call",
        "Tool call as text",
        "The model wrote a tool call into its reply instead of making one.",
        "A tool call was written out as text.",
    ),
    Rule(
        "leak_marker",
        "Leaked marker",
        "The reply holds a chat-template token, a framework's internal marker, or one of your own markers.",
        "An internal marker leaked into the reply.",
        (
            Parameter(
                "markers", "Your own markers", (), 2, 200,
                "Literal texts that must never reach a user. The reply is cut where one starts.",
            ),
        ),
    ),
    Rule(
        "reasoning",
        "Reasoning tags",
        "The model's private reasoning came with the answer, in tags such as <think>.",
        "Tagged reasoning came with the reply.",
    ),
    Rule(
        "monologue",
        "Inner monologue",
        "The model plans its answer aloud and talks about \"the user\" instead of to them.",
        "The model thinks aloud, with {value:.0f} signs of planning; the limit is {threshold:.0f}.",
        (Parameter("min_signs", "Signs", 2, 1, 20, "How many phrases of planning must come close together."),),
    ),
    Rule(
        "self_dialogue",
        "Self-dialogue",
        "The model invents the user's next turn, and often answers it too.",
        "The model wrote a turn of the conversation that was not its own.",
    ),
    Rule(
        "narration",
        "Narration",
        "The model describes the conversation in the third person instead of taking part in it.",
        "The model narrates the chat, with {value:.0f} signs of it; the limit is {threshold:.0f}.",
        (Parameter("min_signs", "Signs", 3, 1, 20, "How many third-person phrases must come close together."),),
    ),
    Rule(
        "provider_error",
        "Error as reply",
        "An error message from a provider or framework was delivered as if the bot had said it.",
        "An error message was delivered as the reply.",
    ),
    Rule(
        "gibberish",
        "Gibberish",
        "The text falls apart into unrelated fragments, mixed scripts or broken characters.",
        "{value:.0%} of a passage is token salad; the limit is {threshold:.0%}.",
        (Parameter("max_share", "Broken share", 0.25, 0.05, 1, "The share of a passage's words that are broken."),),
    ),
    Rule(
        "empty",
        "Empty reply",
        "The reply has no tool calls and nothing to read: it is blank, invisible or a placeholder.",
        "The reply has nothing to read.",
    ),
    Rule(
        "length",
        "Unusual length",
        "The reply is far longer than this bot's usual replies. Long is not sick, so by default this only reports.",
        "The reply is {value:,.1f} times this bot's usual length; the limit is {threshold:,.1f}.",
        (
            Parameter("max_ratio", "Times the usual length", 10.0, 1.5, 1_000, "How many times the usual is too long."),
            Parameter("min_chars", "Shortest reply", 4_000, 1, 1_000_000, "Shorter replies are never too long."),
        ),
        Mode.REPORT,
    ),
    Rule(
        "remainder",
        "Too little left",
        "After a cut, what is left is sent only if it says something. Otherwise the reply is regenerated.",
        "What was left has {value:,.0f} whole sentences; {threshold:,.0f} are needed.",
        (
            Parameter("min_sentences", "Sentences", 1, 1, 50, "How many whole sentences must survive a cut."),
            Parameter("min_letters", "Letters", 12, 1, 5_000, "How many letters and digits they must hold together."),
        ),
    ),
    Rule(
        "caps",
        "Shouting",
        "Much of the reply is in capital letters. Code, short replies and scripts without case do not count.",
        "{value:.0%} of the letters are capitals; the limit is {threshold:.0%}.",
        (
            Parameter("max_ratio", "Share of capitals", 0.6, 0.05, 1, "The share of letters in capitals, up to 1."),
            Parameter("min_letters", "Fewest letters", 20, 1, 10_000, "Replies with fewer letters measure as 0."),
        ),
        Mode.REPORT,
        style=True,
    ),
    Rule(
        "asterisks",
        "Asterisks",
        "The reply is full of asterisks, from *actions* or heavy emphasis. Code, bullets and headings do not count.",
        "The reply has {value:,.0f} asterisks; the limit is {threshold:,.0f}.",
        (Parameter("max_count", "Asterisks", 60, 1, 10_000, "The number at which the rule fires."),),
        Mode.REPORT,
        style=True,
    ),
    Rule(
        "emoji",
        "Emoji",
        "The reply is full of emoji. A joined sequence, such as a family or a flag, counts once.",
        "The reply has {value:,.0f} emoji; the limit is {threshold:,.0f}.",
        (Parameter("max_count", "Emoji", 15, 1, 10_000, "The number at which the rule fires."),),
        Mode.REPORT,
        style=True,
    ),
    Rule(
        "self_repeat",
        "Repeats itself",
        "The bot says what it already said in an earlier reply.",
        "{value:.0%} of the reply repeats an earlier one; the limit is {threshold:.0%}.",
        (
            Parameter("max_overlap", "Overlap", 0.8, 0.1, 1, "The share of the reply found in one earlier reply."),
            Parameter("min_chars", "Shortest reply", 60, 1, 10_000, "Shorter replies measure as 0."),
        ),
        Mode.REPORT,
        style=True,
    ),
    Rule(
        "rule_error",
        "A rule failed",
        "One of the gate's own rules raised an error. The others still ran, but the reply was not fully checked.",
        "A rule failed on this reply, so it was not fully checked. The server's log has the details.",
        default_mode=Mode.REPORT,
        tunable=False,
    ),
    Rule(
        "reasoning_loop",
        "Loop in reasoning",
        "The model's separate reasoning went round in a loop, so the generation was stopped.",
        "The model's reasoning looped, measuring {value:,g} against a limit of {threshold:,g}.",
        tunable=False,
    ),
    Rule(
        "argument_loop",
        "Loop in a tool call",
        "The arguments of a tool call went round in a loop, so the call was not passed on.",
        "A tool call's arguments looped, measuring {value:,g} against a limit of {threshold:,g}.",
        tunable=False,
    ),
    Rule(
        "cut_off",
        "Cut off",
        "The token cap ended a tool call or a JSON reply half-way, so it could not be sent.",
        "The token cap cut a tool call or a JSON reply short.",
        tunable=False,
    ),
    Rule(
        "chunk_cap",
        "Shortened for delivery",
        "The reply needed more messages than the bot may send at once. The stored text is whole.",
        "The reply needed {value:,.0f} messages, and only {threshold:,.0f} were sent.",
        default_mode=Mode.REPORT,
        tunable=False,
    ),
    Rule(
        "judge",
        "Failed by the judge",
        "The judge, a second model, read this reply after it was sent and failed it on the rubric.",
        "The judge failed this reply on {value:.0f} of its criteria.",
        default_mode=Mode.REPORT,
        tunable=False,
    ),
)  # fmt: skip

RULES: dict[str, Rule] = {rule.name: rule for rule in _CATALOGUE}


def explain(finding: Finding) -> str:
    """One plain sentence about a finding, with its value and threshold where the rule measures something."""
    rule = RULES.get(finding.rule)
    sentence = rule.sentence if rule else "The rule {name} measured {value:g}; the limit is {threshold:g}."
    return sentence.format(name=finding.rule, value=finding.value, threshold=finding.threshold)
