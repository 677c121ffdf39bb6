"""What the sweep does for budgets, off the send path."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from conversations.models import Attempt, Reservation
from conversations.queries.spend import spend_today
from guardian.usage import Usage

from . import ledger
from .calls import meter
from .refusals import alert_cap

BATCH = 200
# A live call that is late in settling must not be counted twice.
SETTLE_WITHIN = timedelta(minutes=1)


def clear_expired_reservations() -> None:
    """They stopped counting when they expired. The provider did read each call's input, so that much is spent."""
    expired = Reservation.objects.filter(expires_at__lt=timezone.now() - SETTLE_WITHIN)
    for pk, bot_id in expired.values_list("pk", "bot_id")[:BATCH]:
        lost = Attempt(reservation_id=pk, estimated=True)
        with transaction.atomic():
            if call := ledger.release(lost):
                meter(lost, Usage(call.input_guess, 0), call)
                ledger.charge(bot_id, call.model, lost)


def alert_on_spend() -> None:
    day = spend_today()
    for cap in (day.account_cap, *day.bot_caps()):
        if cap and cap.near:
            alert_cap(cap, reached=cap.reached)
