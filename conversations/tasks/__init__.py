"""Celery tasks. Each is a nudge: it loads pending work from the database and calls a service."""

import importlib
import pkgutil

# Importing a module registers its tasks and sweepers.
for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
