"""What the owner does by hand."""

from decimal import Decimal

from django.db import transaction

from conversations.models import Bot, Installation, Run
from guardian.runs import Stop

from .runs import note_stop


@transaction.atomic
def stop_run(run_id: int) -> None:
    """Refuse the run's further calls, also in observe mode: the owner asked for it."""
    run = Run.objects.select_for_update(no_key=True).filter(pk=run_id).first()
    if run and not run.halted:
        note_stop(run, Stop.OWNER)


def set_paused(bot: Bot, paused: bool) -> None:
    bot.paused = paused
    bot.save(update_fields=["paused"])


def confirm_account_cap(cap: Decimal | None) -> None:
    account = Installation.load()
    account.daily_spend_cap, account.spend_cap_confirmed = cap, True
    account.save(update_fields=["daily_spend_cap", "spend_cap_confirmed"])
