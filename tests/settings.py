"""The product's own settings, on a data folder that is thrown away.

DATABASE_URL and REDIS_URL choose the servers. Tests make their own databases and queues there.
"""

import os
import tempfile

for _name in [name for name in os.environ if name.startswith("GUARDIAN_") or name == "EMAIL_URL"]:
    del os.environ[_name]
_data_dir = tempfile.TemporaryDirectory(prefix="guardian-tests-", ignore_cleanup_errors=True)
os.environ["GUARDIAN_DATA_DIR"] = _data_dir.name
os.environ["GUARDIAN_SECRET_KEY"] = os.urandom(32).hex()
os.environ["GUARDIAN_LOG_LEVEL"] = "debug"

from guardian.settings import *  # noqa: E402, F403
from guardian.settings import DATA_DIR, DATABASES  # noqa: E402

_on_postgresql = DATABASES["default"]["ENGINE"].endswith("postgresql")
DATABASES["default"]["TEST"] = {
    "NAME": f"guardian_test_{os.getpid()}" if _on_postgresql else str(DATA_DIR / "test.sqlite3")
}
# Nothing in this process reads nudges, so they stay in the data folder.
REDIS_URL = ""
