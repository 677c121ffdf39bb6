import os
import sys


def main() -> None:
    try:
        match sys.argv[1:]:
            case ["scan", *arguments]:
                sys.exit(scan(arguments))
            case ["--version" | "version"]:
                # Django would give its own.
                from importlib.metadata import version

                print(version("guardian"))
            case arguments:
                sys.exit(manage(arguments))
    except KeyboardInterrupt:
        sys.exit(130)


def scan(arguments: list[str]) -> int:
    """It needs no Django, so it starts at once and creates no data folder."""
    from guardian.logs import scan

    return scan.main(arguments)


def manage(arguments: list[str]) -> int:
    from django.conf import settings
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    # Not a default: a shell that works on another Django project may have this set.
    os.environ["DJANGO_SETTINGS_MODULE"] = "guardian.settings"
    try:
        # Django would put off a bad variable's error until it is deep in a traceback.
        settings.INSTALLED_APPS  # noqa: B018
        execute_from_command_line(["guardian", *arguments])
    except ImproperlyConfigured as error:
        print(error, file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    main()
