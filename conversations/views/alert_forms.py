from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django import forms

from conversations.models import Alert, Bot, Installation, Thread

if TYPE_CHECKING:
    InstallationForm = forms.ModelForm[Installation]
else:
    InstallationForm = forms.ModelForm

SERVER_FIELDS = ("smtp_host", "smtp_security", "smtp_port", "smtp_username", "smtp_password", "mail_from")


class AlertSettingsForm(InstallationForm):
    kinds = forms.MultipleChoiceField(
        label="Email at once when", choices=Alert.Kind.choices, required=False, widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = Installation
        fields = ["alert_recipients", "send_digest", "digest_hour", *SERVER_FIELDS]
        widgets = {
            "smtp_host": forms.TextInput({"autocapitalize": "none", "inputmode": "url"}),
            "smtp_username": forms.TextInput({"autocapitalize": "none", "autocomplete": "off"}),
        }

    def __init__(self, data: Any = None) -> None:
        own = Installation.load()
        kinds = [kind for kind in Alert.Kind.values if kind not in own.unmailed_kinds]
        super().__init__(data, instance=own, initial={"kinds": kinds})

    def server_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in SERVER_FIELDS]

    def clean(self) -> None:
        super().clean()
        moved = {"smtp_host", "smtp_username"} & set(self.changed_data)
        if not self.cleaned_data.get("smtp_username"):
            self.instance.smtp_password = ""
        elif not self.cleaned_data.get("smtp_password") and (moved or not self.instance.smtp_password):
            # A stored password is never sent to a server other than the one that it was given for.
            self.add_error("smtp_password", "Give the password for this server and user name.")

    def save(self, commit: bool = True) -> Installation:
        self.instance.unmailed_kinds = [kind for kind in Alert.Kind.values if kind not in self.cleaned_data["kinds"]]
        self.instance.save(update_fields=[*self.Meta.fields, "unmailed_kinds"])
        return self.instance


class MuteForm(forms.Form):
    bot = forms.ModelChoiceField(Bot.objects.all(), label="What", required=False, empty_label="Everything")
    thread = forms.ModelChoiceField(Thread.objects.all(), required=False, widget=forms.HiddenInput)
    hours = forms.TypedChoiceField(
        label="For how long",
        choices=[(1, "An hour"), (24, "A day"), (168, "A week"), (0, "Until I unmute it")],
        coerce=int,
    )

    @property
    def duration(self) -> timedelta | None:
        return timedelta(hours=self.cleaned_data["hours"]) or None
