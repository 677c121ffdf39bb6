"""Loading chat logs: what is new in them goes through the write path, once."""

from conversations.services.importing.loading import load_log
from conversations.services.importing.locking import abandoned_loads, clear_abandoned_loads
from conversations.services.importing.writing import Summary

__all__ = ["Summary", "abandoned_loads", "clear_abandoned_loads", "load_log"]
