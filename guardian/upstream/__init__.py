"""Calls to OpenAI-compatible models."""

from .calls import Upstream, call, close, complete, forward, list_models, run
from .completion import Completion
from .errors import UpstreamError

__all__ = ["Completion", "Upstream", "UpstreamError", "call", "close", "complete", "forward", "list_models", "run"]
