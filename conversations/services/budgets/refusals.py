"""What the caller and the owner are told when a limit is reached."""

from django.conf import settings

from conversations.models import Alert, Bot, Run
from conversations.queries.installation import installation
from conversations.queries.runs import why_stopped
from conversations.queries.spend import Cap, today
from conversations.services.alerts import record_alert
from guardian.refusals import Refusal
from guardian.runs import Stop
from guardian.runs.limits import Budget

# No SDK retries these. LangChain does retry 422, and all of them retry 429.
LIMIT_REACHED = 402
FORBIDDEN = 403
SETTINGS = {
    Stop.MAX_STEPS: "max_steps",
    Stop.TOKEN_BUDGET: "token_budget",
    Stop.TIMEOUT: "run_timeout",
    Stop.STUCK: "stuck_after",
    Stop.DAILY_TOKEN_CAP: "daily_token_cap",
    Stop.DAILY_SPEND_CAP: "daily_spend_cap",
}


class Crowded(Refusal):
    """Only the reservations of calls in flight are in the way. Nothing was recorded: wait a moment and ask again."""


def paused(bot: Bot) -> Refusal:
    return Refusal(FORBIDDEN, "paused", f"The owner has paused {bot}. Resume it at {settings.GUARDIAN_URL}/connect/.")


def stopped(run: Run, bot: Bot) -> Refusal:
    afresh = "A new X-Guardian-Run key" if run.key else "A new user turn"
    told = f"Guardian stopped this run. {why_stopped(run)} {afresh} starts a new run."
    if run.stopped_by == Stop.OWNER:
        return Refusal(FORBIDDEN, run.stopped_by, told)
    return Refusal(LIMIT_REACHED, run.stopped_by, f"{told} {_where_to_raise(Stop(run.stopped_by), bot)}")


def capped(cap: Cap, bot: Bot) -> Refusal:
    told = f"Too little is left of {cap.name} for this call. It starts again at midnight, {installation().zone} time."
    return Refusal(LIMIT_REACHED, cap.stop.value, f"{told} {_where_to_raise(cap.stop, bot)}")


def crowded(budget: Budget, bot: Bot) -> Crowded:
    told = f"Calls in flight have reserved what is left of the {budget.stop.replace('_', ' ')}."
    advice = "Try again when they have ended, or ask for fewer max_tokens."
    return Crowded(LIMIT_REACHED, budget.stop.value, f"{told} {advice} {_where_to_raise(budget.stop, bot)}")


def alert_refusal(cap: Cap) -> None:
    if cap.near:
        alert_cap(cap, reached=True)
        return
    # One large call must not pass for a spent cap, nor use up the alert that is due when the cap is spent.
    fate = "It would have been refused" if cap.bot and cap.bot.observing else "It was refused"
    summary = f"A call was too large for {cap.name}, of which {cap.percent}% is used. {fate}; smaller calls go on."
    _alert_once(Alert.Kind.SPEND_CAP, cap, "too_large", summary)


def alert_cap(cap: Cap, *, reached: bool) -> None:
    if not reached:
        _alert_once(Alert.Kind.SPEND_WARNING, cap, "near", f"{cap.percent}% of {cap.name} is used.")
        return
    if cap.bot and cap.bot.observing:
        then = "The bot is in observe mode, so its calls go on."
    elif cap.bot or installation().spend_cap_confirmed:
        then = "Calls are refused until midnight, or until you raise it."
    else:
        then = "Calls go on until you confirm the cap on the overview."
    _alert_once(Alert.Kind.SPEND_CAP, cap, "reached", f"Spend has reached {cap.name}. {then}")


def _alert_once(kind: Alert.Kind, cap: Cap, event: str, summary: str) -> None:
    """Once a day for each cap, and again if the owner raises it and that is not enough."""
    once = f"{event}:{cap.stop}:{cap.bot.pk if cap.bot else ''}:{float(cap.limit)}:{today()}"
    record_alert(kind, bot=cap.bot, summary=summary, once=once)


def _where_to_raise(stop: Stop, bot: Bot) -> str:
    if stop == Stop.ACCOUNT_SPEND_CAP:
        return f"Raise the account's cap on Guardian's overview, {settings.GUARDIAN_URL}/."
    page = f"{settings.GUARDIAN_URL}/admin/conversations/bot/{bot.pk}/change/"
    return f"Raise {SETTINGS[stop]} in the bot's settings, {page}."
