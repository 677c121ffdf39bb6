import getpass
import sys
from typing import Any

from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.core.management.base import CommandParser

from conversations.management.base import DatabaseCommand, Error
from conversations.services.accounts import unlock


class Command(DatabaseCommand):
    help = "Set a login's password, typed at a prompt or piped in, and lift any lock on it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email", nargs="?", help="needed only where there are several logins")

    def handle(self, *args: Any, email: str | None, **options: Any) -> None:
        user = find_user(email)
        password = ask(user)
        try:
            validate_password(password, user)
        except ValidationError as error:
            raise Error(" ".join(error.messages)) from None
        user.set_password(password)
        user.save(update_fields=["password"])
        unlock(user)
        self.stdout.write(f"Changed the password of {user}, and logged out its browsers.")


def find_user(email: str | None) -> User:
    users = list(User.objects.order_by("username"))
    if not users:
        raise Error("There is no login yet. `guardian serve` prints a link that creates one.")
    matches = [user for user in users if email is None or user.username.lower() == email.lower()]
    if len(matches) != 1:
        raise Error(f"Name one of these logins: {', '.join(map(str, users))}")
    return matches[0]


def ask(user: User) -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass.getpass(f"New password for {user}: ")
    if getpass.getpass("The same again: ") != password:
        raise Error("The two passwords differ.")
    return password
