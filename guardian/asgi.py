import os

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "guardian.settings")
django.setup(set_prefix=False)

from guardian.pages import PageHandler  # noqa: E402

application = PageHandler()
