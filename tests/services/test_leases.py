import time
from datetime import timedelta

import pytest

from conversations.models import Outbox
from conversations.services import leases

pytestmark = pytest.mark.django_db(transaction=True)


def can_hold():
    with leases.hold(Outbox.objects.all()) as held:
        return held


def test_a_lease_lasts_as_long_as_its_holder_works(monkeypatch):
    monkeypatch.setattr(leases, "LEASE", timedelta(seconds=1))
    Outbox.load()
    with leases.hold(Outbox.objects.all()):
        time.sleep(1.3)
        assert not can_hold()
    assert can_hold()


def test_an_error_releases_it():
    Outbox.load()
    with pytest.raises(KeyError), leases.hold(Outbox.objects.all()):
        raise KeyError
    assert can_hold()
