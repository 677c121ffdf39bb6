"""Limits on agent runs. `run_agent` applies them to a loop in Python, and the server to a bot's calls."""

from .agent import Result, Step, run_agent, says_done
from .limits import Stop

__all__ = ["Result", "Step", "Stop", "run_agent", "says_done"]
