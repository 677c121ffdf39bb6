"""Values that pages put in addresses and forms. A mangled one counts as absent."""

from contextlib import suppress
from uuid import UUID

from django.http import HttpRequest, QueryDict


def actor_of(request: HttpRequest) -> str:
    return request.user.get_username()


def number_in(values: QueryDict, name: str) -> int | None:
    return _number(values.get(name, ""))


def uuid_in(values: QueryDict, name: str) -> UUID | None:
    with suppress(ValueError):
        return UUID(values.get(name, ""))
    return None


def selection_in(values: QueryDict) -> dict[int, int]:
    """The selected messages, each with the version that the page showed. The `as_seen` filter writes them."""
    pairs = (map(_number, value.partition("v")[::2]) for value in values.getlist("selected"))
    return {pk: version for pk, version in pairs if pk is not None and version is not None}


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 19 else None
