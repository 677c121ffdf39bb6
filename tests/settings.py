"""The product's own settings, on a data folder that is thrown away."""

import os
import tempfile

_data_dir = tempfile.TemporaryDirectory(prefix="guardian-tests-")
os.environ["GUARDIAN_DATA_DIR"] = _data_dir.name

from guardian.settings import *  # noqa: E402, F403
from guardian.settings import DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("postgresql"):
    DATABASES["default"]["TEST"] = {"NAME": f"guardian_test_{os.getpid()}"}
