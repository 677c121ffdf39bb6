import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    # Not a default: a shell that works on another Django project may have this set.
    os.environ["DJANGO_SETTINGS_MODULE"] = "guardian.settings"
    try:
        # Django would put off a bad variable's error until it is deep in a traceback.
        settings.INSTALLED_APPS  # noqa: B018
        execute_from_command_line(["guardian", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
