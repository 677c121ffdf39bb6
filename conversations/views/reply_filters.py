"""The filters of the replies list, as they stand in its address."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils import timezone

from conversations.models import Bot, Outcome, Review
from conversations.queries.cursors import Cursor
from conversations.queries.reply_search import Filters, Scope
from guardian.text import storable

# Stands for a reply whose model or provider has no name, since an empty filter means any.
UNNAMED = "-"
UNREVIEWED = "open"
REVIEW_STATES = [(UNREVIEWED, "To review"), *Review.choices]
# Further out, a change of time zone overflows the calendar.
DAYS = [MinValueValidator(date(1900, 1, 1)), MaxValueValidator(date(9000, 1, 1))]
MOMENTS = [MinValueValidator(datetime(1900, 1, 1, tzinfo=UTC)), MaxValueValidator(datetime(9000, 1, 1, tzinfo=UTC))]


class ReplyFilterForm(forms.Form):
    show = forms.ChoiceField(choices=Scope.choices, required=False)
    q = forms.CharField(label="Search", max_length=500, required=False)
    bot = forms.CharField(required=False)
    rule = forms.CharField(required=False)
    outcome = forms.ChoiceField(choices=Outcome.choices, required=False)
    model = forms.CharField(required=False, strip=False)
    provider = forms.CharField(required=False, strip=False)
    review = forms.ChoiceField(choices=REVIEW_STATES, required=False)
    # Whole days, as the owner picks them.
    since = forms.DateField(required=False, validators=DAYS)
    until = forms.DateField(required=False, validators=DAYS)
    # Exact moments, as the overview's figures link to them.
    start = forms.DateTimeField(required=False, validators=MOMENTS)
    end = forms.DateTimeField(required=False, validators=MOMENTS)
    after = forms.RegexField(r"^-?\d{1,18}_\d{1,18}\Z", label="Page", required=False)

    def clean_bot(self) -> Bot | None:
        name = self.cleaned_data["bot"]
        bot = Bot.objects.filter(name=storable(name)).first() if name else None
        if name and bot is None:
            raise forms.ValidationError(f"There is no bot named {name}.")
        return bot

    def clean_after(self) -> Cursor | None:
        text = self.cleaned_data["after"]
        if (cursor := Cursor.parse(text)) is None and text:
            raise forms.ValidationError("There is no such page.")
        return cursor

    @property
    def problem(self) -> str:
        return " ".join(f"{self[name].label}: {errors[0]}" for name, errors in self.errors.items())

    @property
    def filters(self) -> Filters:
        chosen = self.cleaned_data
        blanks = {"outcome": None, "model": UNNAMED, "provider": UNNAMED, "review": UNREVIEWED}
        columns = {
            name: "" if chosen[name] == blank else chosen[name] for name, blank in blanks.items() if chosen[name]
        }
        starts = [chosen["start"], chosen["since"] and _midnight(chosen["since"])]
        ends = [chosen["end"], chosen["until"] and _midnight(chosen["until"] + timedelta(days=1))]
        return Filters(
            scope=chosen["show"] or Scope.FLAGGED,
            columns=columns | ({"bot_id": chosen["bot"].pk} if chosen["bot"] else {}),
            rule=chosen["rule"],
            start=max(filter(None, starts), default=None),
            end=min(filter(None, ends), default=None),
            query=chosen["q"],
        )

    @property
    def is_narrowed(self) -> bool:
        return bool(self.query(show=""))

    def query(self, **changes: Any) -> str:
        """The filters as a query string, from the list's first page unless `after` is given."""
        chosen = {name: self.data.get(name) for name in self.fields if name != "after"} | changes
        return urlencode({name: value for name, value in chosen.items() if value})


def _midnight(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_current_timezone())
