"""The owner's side: the Twilio form on the connect page, and trying a failed reply again."""

from typing import TYPE_CHECKING

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from conversations.models import Bot, Inbound, Message
from conversations.whatsapp import answering

if TYPE_CHECKING:
    BotForm = forms.ModelForm[Bot]
else:
    BotForm = forms.ModelForm


class TwilioForm(BotForm):
    class Meta:
        model = Bot
        fields = ["twilio_account_sid", "twilio_auth_token", "twilio_from"]
        widgets = {"twilio_account_sid": forms.TextInput({"autocomplete": "off"})}

    def clean(self) -> None:
        super().clean()
        if self.cleaned_data.get("twilio_account_sid") == "":
            self.instance.twilio_auth_token = ""
            if self.cleaned_data.get("twilio_auth_token"):
                self.add_error("twilio_account_sid", "Give the account SID as well.")
        elif not self.cleaned_data.get("twilio_auth_token") and not self.instance.twilio_auth_token:
            self.add_error("twilio_auth_token", "Give the auth token as well.")


@require_POST
def save_twilio(request: HttpRequest, name: str) -> HttpResponse:
    form = TwilioForm(request.POST, instance=get_object_or_404(Bot, name=name))
    if saved := form.is_valid():
        form.instance.save(update_fields=form.Meta.fields)
        messages.success(request, "Saved the Twilio settings.")
    context = {"bot": Bot.objects.get(pk=form.instance.pk), "twilio_form": None if saved else form}
    return render(request, "connect/_whatsapp.html", context)


@require_POST
def retry(request: HttpRequest, pk: int) -> HttpResponse:
    inbound = get_object_or_404(Inbound, pk=pk)
    if answering.retry(inbound):
        messages.success(request, "Trying again.")
    else:
        messages.warning(request, "There is nothing to try again.")
    message = get_object_or_404(Message, pk=inbound.reply_id or inbound.turn_id)
    return render(request, "threads/_delivery.html", {"message": message})
