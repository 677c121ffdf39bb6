"""Sizes past which a log is refused. All stand far above real exports."""

MB = 1024 * 1024
GB = 1024 * MB

FILE_BYTES = 8 * GB
UPLOAD_BYTES = 1 * GB
UNZIPPED_BYTES = 1 * GB
# A conversation is the one thing that is held in memory whole.
CONVERSATION_CHARS = 256 * MB
NESTING = 200


def in_words(size: int) -> str:
    return f"{size / GB:.3g} GB" if size >= GB else f"{size / MB:.0f} MB"
