"""Token counts before the provider has given its own. They err on the high side, since reservations rest on them."""

import string
from collections.abc import Mapping
from typing import Any

# For text of which only the length is known.
CHARS_PER_TOKEN = 3
# Words take about four bytes a token. Each of these bytes tends to add a token: digits, capitals, punctuation, line
# breaks, the first byte of a symbol or an East Asian character, and the first two of an emoji.
WORD_BYTES_PER_TOKEN = 4
COSTLY_BYTES = {
    *(string.digits + string.ascii_uppercase + string.punctuation + "\n").encode(),
    *range(0xE1, 0xF1),
    0x9F,
}
IS_COSTLY = bytes(byte in COSTLY_BYTES for byte in range(256))
TOKENS_PER_MESSAGE = 4
# Providers scale an image down, so its size in bytes says nothing of its price.
TOKENS_PER_IMAGE = 1600
# Sound and documents do cost more as they grow, but far less than their encoded length.
ENCODED_BYTES_PER_TOKEN = 200


def estimate_length(length: int) -> int:
    return -(-length // CHARS_PER_TOKEN)


def estimate_text(text: str) -> int:
    data = text.encode(errors="replace")
    costly = data.translate(IS_COSTLY).count(1)
    return min(-(-len(data) // WORD_BYTES_PER_TOKEN) + costly, len(data))


def estimate_input(body: Mapping[str, Any]) -> int:
    """The input tokens of a chat or embeddings request."""
    texts = [str(body[name]) for name in ("tools", "functions", "response_format") if body.get(name)]
    tokens = _gather(body.get("input"), texts)
    for message in body.get("messages") or ():
        tokens += TOKENS_PER_MESSAGE + _gather(message.get("content"), texts)
        if calls := message.get("tool_calls") or message.get("function_call"):
            texts.append(str(calls))
    return tokens + estimate_text("".join(texts))


def _gather(content: Any, texts: list[str]) -> int:
    """Add the content's text to `texts`, and return the tokens of whatever else it holds."""
    if isinstance(content, str):
        texts.append(content)
        return 0
    match content:
        case None:
            return 0
        case list():
            return sum(_gather(part, texts) for part in content)
        case {"type": "image_url" | "image"}:
            return TOKENS_PER_IMAGE
        case {"type": "input_audio" | "file" | "video_url"}:
            return TOKENS_PER_IMAGE + len(str(content)) // ENCODED_BYTES_PER_TOKEN
        case dict():
            return _gather(str(content.get("text", content)), texts)
    # Embeddings take token ids as well as text.
    return 1
