from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError

from guardian import gate


def validate_api_url(url: str) -> None:
    """Unlike Django's URL validator, this takes a container's bare name, as in http://ollama:11434/v1."""
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or any(character.isspace() for character in url):
        raise ValidationError("Give a full address, such as https://api.openai.com/v1.")
    if parts.username or parts.query or parts.fragment:
        raise ValidationError("Give the address alone. The key has a setting of its own, where it is stored encrypted.")
    if parts.path.rstrip("/").endswith("/chat/completions"):
        raise ValidationError("Leave /chat/completions off: the address usually ends in /v1.")


def validate_rules(overrides: Any) -> None:
    try:
        gate.Thresholds(overrides)
    except ValueError as error:
        raise ValidationError(str(error)) from error
