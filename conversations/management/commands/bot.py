import difflib
import json
import sys
from typing import Any

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.core.management.base import CommandParser
from django.db import models, transaction

from conversations.management.base import DatabaseCommand, Error
from conversations.models import Bot
from conversations.models.fields import SecretField
from conversations.models.validators import validate_rules
from conversations.services.bots import create_bot, rotate_key
from conversations.services.tuning import record_changes
from guardian.text import storable

SETTINGS = {field.name: field for field in Bot._meta.fields if field.editable and field.name not in ("id", "name")}
ACTOR = "the command line"
SWITCHES = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0"), False)


class Command(DatabaseCommand):
    help = "Create a bot, or change or show its settings. A new bot's API key is printed once, as the last word."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument(
            "--set",
            action="append",
            default=[],
            dest="assignments",
            metavar="KEY=VALUE",
            help=f"an empty value clears a setting, and - reads it from standard input. Keys: {', '.join(SETTINGS)}",
        )
        parser.add_argument("--rotate-key", action="store_true", help="replace the API key, and print the new one")

    def handle(self, *args: Any, name: str, assignments: list[str], **options: Any) -> None:
        changes = dict(map(parse, assignments))
        try:
            lines = self.apply(storable(name), changes, rotate=options["rotate_key"])
        except ValidationError as error:
            raise Error(explain(error)) from None
        self.stdout.write("\n".join(lines))

    @transaction.atomic
    def apply(self, name: str, changes: dict[str, Any], *, rotate: bool) -> list[str]:
        bot = Bot.objects.filter(name=name).first() or Bot(name=name)
        earlier_rules = bot.rules
        for key, value in changes.items():
            setattr(bot, key, value)
        if bot.pk is None:
            if rotate:
                raise Error(f"There is no bot named {name}.")
            api_key = create_bot(bot)
            record_changes(bot, earlier_rules, actor=ACTOR)
            return [f"Created {name}. Its API key, shown only this once: {api_key}"]
        if changes:
            bot.full_clean()
            bot.save(update_fields=list(changes))
            record_changes(bot, earlier_rules, actor=ACTOR)
        lines = [f"{key} = {shown(bot, key)}" for key in (changes if changes or rotate else SETTINGS)]
        if rotate:
            lines.append(f"The old key no longer works. The new one, shown only this once: {rotate_key(bot)}")
        return lines


def parse(assignment: str) -> tuple[str, Any]:
    key, equals, text = assignment.partition("=")
    # Neither error repeats a value, which may be a secret.
    if not equals:
        raise Error("Write each setting as --set KEY=VALUE.")
    if key not in SETTINGS:
        guesses = difflib.get_close_matches(key, SETTINGS, n=1)
        hint = f"Did you mean {guesses[0]}?" if guesses else f"The settings are: {', '.join(SETTINGS)}."
        raise Error(f"There is no setting named {key}. {hint}")
    text = sys.stdin.read() if text == "-" else text
    try:
        return key, convert(SETTINGS[key], storable(text).strip())
    except ValidationError as error:
        raise Error(f"{key}: {' '.join(error.messages)}") from None


def convert(field: models.Field[Any, Any], text: str) -> Any:
    if text in ("", "null") and not isinstance(field, models.CharField | models.TextField):
        return None if field.null else field.get_default()
    if field.choices and text not in (choices := [str(value) for value, _ in field.flatchoices]):
        raise ValidationError(f"Give one of: {', '.join(choices)}.")
    if isinstance(field, models.BooleanField):
        if text.lower() not in SWITCHES:
            raise ValidationError("Give true or false.")
        return SWITCHES[text.lower()]
    if isinstance(field, models.JSONField):
        try:
            value = json.loads(text)
        except ValueError as error:
            raise ValidationError(f"That is not JSON: {error}.") from None
        # The model runs no validator on an empty value, such as [].
        validate_rules(value)
        return value
    if isinstance(field, models.FloatField):
        # Unlike the model's field, the form's refuses "nan" and "inf".
        return forms.FloatField().clean(text)
    return field.to_python(text)


def shown(bot: Bot, key: str) -> str:
    value = getattr(bot, key)
    if isinstance(SETTINGS[key], SecretField):
        return "(hidden)" if value else "(not set)"
    return json.dumps(value, ensure_ascii=False, default=float)


def explain(error: ValidationError) -> str:
    return " ".join(
        ("" if key == NON_FIELD_ERRORS else f"{key}: ") + " ".join(messages)
        for key, messages in error.message_dict.items()
    )
