"""Token counts before the provider has given its own. They err on the high side, since reservations rest on them."""

from collections.abc import Mapping
from typing import Any

# English prose takes over four bytes a token. Code, JSON and Chinese take about three.
BYTES_PER_TOKEN = 3
TOKENS_PER_MESSAGE = 4
# Providers scale an image down, so its size in bytes says nothing of its price.
TOKENS_PER_IMAGE = 1600
# Sound and documents do cost more as they grow, but far less than their encoded length.
ENCODED_BYTES_PER_TOKEN = 200


def estimate_length(length: int) -> int:
    return -(-length // BYTES_PER_TOKEN)


def estimate_text(text: str) -> int:
    return estimate_length(len(text) if text.isascii() else len(text.encode(errors="replace")))


def estimate_input(body: Mapping[str, Any]) -> int:
    """The input tokens of a chat or embeddings request."""
    tokens = _content(body.get("input"))
    for message in body.get("messages") or ():
        tokens += TOKENS_PER_MESSAGE + _content(message.get("content"))
        if calls := message.get("tool_calls") or message.get("function_call"):
            tokens += estimate_text(str(calls))
    schemas = (body.get("tools"), body.get("functions"), body.get("response_format"))
    return tokens + sum(estimate_text(str(schema)) for schema in schemas if schema)


def _content(content: Any) -> int:
    match content:
        case str(text) | {"text": str(text)}:
            return estimate_text(text)
        case None:
            return 0
        case list():
            return sum(map(_content, content))
        case {"type": "image_url" | "image"}:
            return TOKENS_PER_IMAGE
        case {"type": "input_audio" | "file" | "video_url"}:
            return TOKENS_PER_IMAGE + len(str(content)) // ENCODED_BYTES_PER_TOKEN
        case dict():
            return estimate_text(str(content))
    # Embeddings take token ids as well as text.
    return 1
