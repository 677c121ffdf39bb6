"""Celery tasks. Each is a nudge: it loads pending work from the database and calls a service."""

from . import accounts, alerts, budgets, judging, rescans, retention, screening, sweep, uploads, whatsapp

__all__ = [
    "accounts",
    "alerts",
    "budgets",
    "judging",
    "rescans",
    "retention",
    "screening",
    "sweep",
    "uploads",
    "whatsapp",
]
