from datetime import timedelta
from decimal import Decimal

from conversations.models import Attempt, Exchange, Message

CHARS_PER_TOKEN, TOKENS_PER_SECOND, INSTRUCTION_TOKENS = 4, 70, 350
DOLLARS_PER_TOKEN = Decimal("0.0000008")


def made_up_attempt(exchange: Exchange, number: int, reply: Message, window: list[Message]) -> Attempt:
    """What a live call would have recorded. Nothing is spent, so no cap is touched."""
    read, written = input_tokens(window), len(reply.raw_text + str(reply.tool_calls or "")) // CHARS_PER_TOKEN
    return Attempt(
        exchange=exchange,
        number=number,
        thread=exchange.thread,
        message=reply,
        model=reply.model,
        provider=reply.provider,
        started_at=reply.sent_at - timedelta(seconds=0.4 + written / TOKENS_PER_SECOND),
        finished_at=reply.sent_at,
        finish_reason="tool_calls" if reply.tool_calls else "stop",
        input_tokens=read,
        output_tokens=written,
        cost=(read + written) * DOLLARS_PER_TOKEN,
        window=[turn.pk for turn in window],
        window_floor=window[0].pk,
    )


def input_tokens(window: list[Message]) -> int:
    return INSTRUCTION_TOKENS + sum(len(turn.content) for turn in window) // CHARS_PER_TOKEN
