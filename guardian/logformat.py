"""Log lines that hold no message text and no secret.

An exception's message can quote anything: a failing row, a provider's answer, a key. So can a request's path. Logs get
the exception's type and frames, and the route's pattern.
"""

import copy
import logging
import traceback
from collections.abc import Iterator

from django.core.exceptions import ImproperlyConfigured
from django.db import InterfaceError, OperationalError
from django.template import TemplateDoesNotExist, TemplateSyntaxError

# These describe the machine or the code, and an operator needs their words.
HARMLESS = (
    ImportError,
    ImproperlyConfigured,
    InterfaceError,
    NameError,
    OperationalError,
    TemplateDoesNotExist,
    TemplateSyntaxError,
)


class DiscreetFormatter(logging.Formatter):
    def __init__(self, reveal: bool = False) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s", "%Y-%m-%d %H:%M:%S")
        self.reveal = reveal

    def format(self, record: logging.LogRecord) -> str:
        if self.reveal:
            return super().format(record)
        error = record.exc_info[1] if record.exc_info else None
        record = copy.copy(record)
        record.msg, record.args = _message(record, error), None
        record.exc_info, record.exc_text = None, "".join(_traceback(error)).rstrip() if error else None
        return super().format(record)


def describe(error: BaseException) -> str:
    name = type(error).__name__
    if isinstance(error, OSError) and error.strerror:
        return f"{name}: {error.strerror}"
    if isinstance(error, HARMLESS):
        # PostgreSQL puts values on the lines after the first.
        return f"{name}: {_first_line(str(error))}"
    return name


def _message(record: logging.LogRecord, error: BaseException | None) -> str:
    if record.name.startswith("django.") and (request := getattr(record, "request", None)):
        match = getattr(request, "resolver_match", None)
        return f"{getattr(record, 'status_code', '')} for {f'/{match.route}' if match else 'a path with no route'}"
    if isinstance(record.args, tuple):
        record.args = tuple(describe(arg) if isinstance(arg, BaseException) else arg for arg in record.args)
    message = record.getMessage()
    if error is None:
        return message
    # Celery and asyncio write the exception into the message too.
    return _first_line(message.replace(repr(error), type(error).__name__))


def _traceback(error: BaseException, depth: int = 5) -> Iterator[str]:
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    for earlier in error.exceptions if isinstance(error, BaseExceptionGroup) else [cause]:
        if earlier and depth:
            yield from _traceback(earlier, depth - 1)
            yield "That led to:\n"
    yield "Traceback (most recent call last):\n"
    yield from traceback.format_tb(error.__traceback__)
    yield f"{describe(error)}\n"


def _first_line(text: str) -> str:
    return text.partition("\n")[0]
