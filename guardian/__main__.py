import os
import sys
lazy from importlib.metadata import version

lazy from django.conf import settings
lazy from django.core.exceptions import ImproperlyConfigured
lazy from django.core.management import execute_from_command_line

lazy from guardian.logs import scan

HELP = """\
usage: guardian COMMAND [--help]

  serve     Run all of Guardian: the dashboard, the API, a worker and beat
  bot       Create a bot, or change or show its settings
  scan      Gate the replies in chat logs, and store nothing
  load      Import chat logs through the gate
  export    Write a bot's threads to standard output
  backup    Save the database and the secret in one file
  restore   Fill a new installation from a backup
  password  Set a login's password
  web, worker, beat
            Run one part of `serve` alone

`guardian help` lists Django's own commands too."""


def main() -> None:
    try:
        match sys.argv[1:]:
            case ["scan", *arguments]:
                # It needs no Django, so it starts at once and creates no data folder.
                sys.exit(scan.main(arguments))
            case [] | ["--help" | "-h"]:
                print(HELP)
            case ["--version" | "version"]:
                # Django would give its own.
                print(version("guardian"))
            case arguments:
                sys.exit(manage(arguments))
    except KeyboardInterrupt:
        sys.exit(130)


def manage(arguments: list[str]) -> int:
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
