from datetime import timedelta

import pytest
from django.utils import timezone

from conversations.models import Exchange, ImportLock, Thread
from conversations.services.importing import abandoned_loads, clear_abandoned_loads
from tests.chat import say


@pytest.fixture
def half_stored(bot, thread):
    ImportLock.objects.create(bot=bot)
    say(thread, "The first half")
    Thread.objects.update(loading=True)
    return thread


def test_the_sweep_discards_what_a_dead_load_left(half_stored):
    clear_abandoned_loads()
    assert not Thread.objects.exists()


def test_a_running_load_is_left_alone(half_stored):
    ImportLock.objects.update(lease_until=timezone.now() + timedelta(seconds=9))
    assert not abandoned_loads().exists()


def test_a_thread_in_which_the_bot_has_talked_since_is_kept(half_stored):
    Exchange.objects.create(thread=half_stored, source="rest")
    clear_abandoned_loads()
    assert not Thread.objects.get().loading
