"""What the sweep does for budgets, off the send path."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from conversations.models import Attempt, Reservation, Run
from conversations.queries.installation import installation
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
    for pk, bot_id in Reservation.objects.filter(expires_at__lt=timezone.now() - SETTLE_WITHIN).values_list(
        "pk", "bot_id"
    )[:BATCH]:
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


def forget_old_runs() -> None:
    """Runs follow their steps out, once the owner's retention period has passed."""
    if days := installation().retention_days:
        oldest = Run.objects.filter(listed=True, live_until__lt=timezone.now() - timedelta(days=days))
        emptied = oldest.exclude(Exists(Attempt.objects.filter(run=OuterRef("pk"))))
        Run.objects.filter(pk__in=list(emptied.values_list("pk", flat=True)[:BATCH])).delete()
