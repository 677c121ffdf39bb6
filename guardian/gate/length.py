"""The length rule: far more text than this bot usually writes."""

from collections.abc import Iterator

from guardian.gate.reply import Fault, Reply


def find_unusual_length(reply: Reply) -> Iterator[Fault]:
    usual, length = reply.setting.usual_length, len(reply.text)
    if not usual:
        return
    ratio = reply.limit("length", "max_ratio")
    longest = max(usual * ratio, reply.limit("length", "min_chars"))
    if length >= longest:
        yield Fault("length", int(longest) - 1, length, length / usual, ratio)
