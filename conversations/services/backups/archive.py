from collections.abc import Collection
from typing import TypedDict

from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

FORMAT = 1
MANIFEST = "manifest.json"
# Logins and the worker's heartbeat belong to a running installation.
PASSING = ("sessions.Session", "axes.AccessAttempt", "axes.AccessAttemptExpiration", "conversations.Heartbeat")


class BackupError(Exception):
    pass


class Manifest(TypedDict):
    format: int
    secret: str
    migrations: list[list[str]]
    columns: dict[str, list[str]]


def models_after(loader: MigrationLoader, migrations: Collection[tuple[str, str]]) -> list[type[Model]]:
    """The models as those migrations left them, which may be older than the code."""
    if not set(migrations) <= set(loader.graph.nodes):
        raise BackupError("This data comes from a newer Guardian. Upgrade this one first.")
    state = loader.graph.make_state(nodes=sorted(migrations), real_apps=loader.unmigrated_apps)
    return [model for model in state.apps.get_models(include_auto_created=True) if not model._meta.proxy]


def member(model: type[Model]) -> str:
    return f"{model._meta.db_table}.jsonl"
