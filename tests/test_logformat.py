import io
import logging

import pytest
from celery import shared_task
from django.db import IntegrityError, transaction

from conversations.models import Thread
from guardian.logformat import DiscreetFormatter

PRIVATE = "my diagnosis"
logger = logging.getLogger("guardian.test")


@pytest.fixture
def log():
    handler = logging.StreamHandler(io.StringIO())
    handler.setFormatter(DiscreetFormatter())
    logging.root.addHandler(handler)
    yield handler.stream.getvalue
    logging.root.removeHandler(handler)


def test_a_database_error_is_logged_without_the_failing_row(log, bot):
    Thread.objects.create(bot=bot, key=PRIVATE)
    try:
        with transaction.atomic():
            Thread.objects.create(bot=bot, key=PRIVATE)
    except IntegrityError:
        logger.exception("It failed.")
    assert "IntegrityError" in log()
    assert __file__ in log()
    assert PRIVATE not in log()


def test_exceptions_in_groups_and_in_arguments_are_withheld_too(log):
    error = KeyError(PRIVATE)
    logger.error("It failed: %s", error, exc_info=ExceptionGroup(PRIVATE, [error]))
    assert "It failed: KeyError" in log()
    assert PRIVATE not in log()


def test_a_failing_task_is_logged_without_its_exceptions_words(log):
    @shared_task(name="failing")
    def failing():
        raise ValueError(f"{PRIVATE}\n{PRIVATE}")

    failing.apply()
    assert "raised unexpected: ValueError" in log()
    assert PRIVATE not in log()


def test_a_request_is_logged_by_its_route_alone(log, client, db):
    client.get("/setup/wrong-token/?q=diagnosis")
    client.get("/diagnosis")
    assert "404 for /setup/<token>/" in log()
    assert "wrong-token" not in log()
    assert "diagnosis" not in log()


def test_a_system_error_keeps_its_reason(log):
    logger.error("It failed: %s", OSError(28, "No space left on device", PRIVATE))
    assert log().endswith("OSError: No space left on device\n")
