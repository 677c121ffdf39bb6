"""Trying the gate on pasted text. Nothing is stored."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from conversations.models import Bot
from conversations.queries.installation import thresholds_for
from guardian import gate, specimens
from guardian.passages import lay_out

MOST_CHARS = 200_000
EXAMPLES = {"loop": specimens.brighton, "spiral": specimens.spiral}


class PastedText(forms.CharField):
    def to_python(self, value: Any) -> str:
        # Browsers send every line break as two characters, which would shift the counts.
        return str(value or "").replace("\r\n", "\n")


class TrialForm(forms.Form):
    text = PastedText(
        label="The bot’s reply",
        required=False,
        max_length=MOST_CHARS,
        widget=forms.Textarea({"rows": 8, "placeholder": "Paste or type a reply", "autofocus": True}),
    )
    prompt = PastedText(
        label="The user’s message",
        required=False,
        max_length=MOST_CHARS,
        help_text="Optional. The gate spares what the user asked for, such as a chorus.",
        widget=forms.Textarea({"rows": 1}),
    )
    bot = forms.ModelChoiceField(Bot.objects.all(), label="Rules", required=False, empty_label="Your defaults")

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # With this attribute, a browser would silently drop the end of a long paste.
        for name in ("text", "prompt"):
            del self.fields[name].widget.attrs["maxlength"]


def try_the_gate(request: HttpRequest) -> HttpResponse:
    if example := EXAMPLES.get(request.GET.get("example", "")):
        specimen = example()
        form = TrialForm(request.POST or {"text": specimen.text, "prompt": specimen.prompt})
    else:
        form = TrialForm(request.POST)
    context = {"form": form} | (_trial(**form.cleaned_data) if form.is_valid() else {})
    return render(request, "try/_verdict.html" if "HX-Request" in request.headers else "try/page.html", context)


def _trial(text: str, prompt: str, bot: Bot | None) -> dict[str, Any]:
    if not text:
        return {}
    bot = bot or Bot()
    thresholds = thresholds_for(bot)
    verdict = gate.inspect(
        text, prompt=prompt, system=bot.system_prompt, thresholds=thresholds, usual_length=bot.usual_length
    )
    # Style rules see what was sent. Their offsets fit the raw text only if nothing was cut.
    styles = [] if verdict.tripped else gate.screen(text, thresholds=thresholds).findings
    kept = verdict.kept if verdict.tripped else [(0, len(text))]
    return {"verdict": verdict, "layout": lay_out(text, kept, [*verdict.findings, *styles])}


urlpatterns = [path("try/", try_the_gate, name="try")]
