"""One backup format for both databases, so that a restore is also the way to move between them.

A backup is a zip file. `manifest.json` holds the format's version, the applied migrations, the installation's secret
and each table's columns. `TABLE.jsonl` holds one JSON array for each row, with secrets still encrypted.
"""

from .archive import BackupError
from .restoring import restore
from .saving import back_up

__all__ = ["BackupError", "back_up", "restore"]
