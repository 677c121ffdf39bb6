"""Runs, as the pages and the API show them."""

from conversations.models import Run
from guardian.runs import Stop


def why_stopped(run: Run) -> str:
    """One sentence on the limit that fired."""
    reasons: dict[str, str] = {
        Stop.MAX_STEPS: f"It reached its limit of {run.max_steps:,} step{'s' * (run.max_steps != 1)}.",
        Stop.TOKEN_BUDGET: f"Too little was left of its budget of {run.token_budget:,} tokens for the next call.",
        Stop.TIMEOUT: f"It reached its time limit of {run.run_timeout:,.10g} second{'s' * (run.run_timeout != 1)}.",
        Stop.STUCK: f"The same tool calls got the same results {run.stuck_after} times in a row.",
        Stop.OWNER: "The owner stopped it by hand.",
        Stop.DAILY_TOKEN_CAP: "The bot reached its daily token cap.",
        Stop.DAILY_SPEND_CAP: "The bot reached its daily spend cap.",
        Stop.ACCOUNT_SPEND_CAP: "The account reached its daily spend cap.",
    }
    return reasons.get(run.stopped_by, "")
