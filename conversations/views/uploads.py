"""Uploading chat logs, and watching them load."""

from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST

from conversations.models import Bot, Upload
from conversations.services import uploads
from conversations.services.bots import ensure_bot
from guardian.logs import limits

UPLOADS_LISTED = 20
DATE_ORDERS = [("dmy", "Day first"), ("mdy", "Month first")]
TOO_LARGE = (
    f"The page takes files of up to {limits.in_words(limits.UPLOAD_BYTES)}. "
    "Export the chat without media, zip the file, or use the guardian load command."
)


class UploadForm(forms.Form):
    file = forms.FileField(
        widget=forms.FileInput({"data-limit": limits.UPLOAD_BYTES, "data-too-large": TOO_LARGE}),
        error_messages={"required": "Choose a file.", "empty": "This file is empty."},
    )
    bot = forms.SlugField(
        max_length=64,
        allow_unicode=True,
        widget=forms.TextInput({"list": "bots", "autocomplete": "off", "autocapitalize": "none"}),
        help_text="The bot that gets these threads. A new name creates a bot.",
        error_messages={"invalid": "A bot’s name has letters, digits, hyphens and underscores only."},
    )

    def clean_file(self) -> Any:
        file: UploadedFile[bytes] = self.cleaned_data["file"]
        if (file.size or 0) > limits.UPLOAD_BYTES:
            raise forms.ValidationError(TOO_LARGE)
        return file

    def clean_bot(self) -> Bot:
        name = self.cleaned_data["bot"]
        bot = Bot.objects.filter(name=name).first() or Bot.objects.filter(name__iexact=name).first() or Bot(name=name)
        if bot.is_sample:
            raise forms.ValidationError("This bot goes when the sample data is removed. Choose another name.")
        return bot


@require_http_methods(["GET", "HEAD", "POST"])
def index(request: HttpRequest) -> HttpResponse:
    bots = list(Bot.objects.filter(is_sample=False).values_list("name", flat=True))
    recent = list(Upload.objects.select_related("bot").order_by("-pk")[:UPLOADS_LISTED])
    likely = recent[0].bot.name if recent else bots[0] if len(bots) == 1 else "" if bots else "my-bot"
    form = UploadForm(initial={"bot": request.GET.get("bot", likely)})
    if request.method == "POST" and (form := UploadForm(request.POST, request.FILES)).is_valid():
        bot, file = form.cleaned_data["bot"], form.cleaned_data["file"]
        return redirect(uploads.receive(ensure_bot(bot.name), file.name, file))
    return render(request, "uploads/index.html", {"form": form, "bots": bots, "uploads": recent})


@require_http_methods(["GET", "HEAD", "POST"])
def detail(request: HttpRequest, pk: int) -> HttpResponse:
    upload = get_object_or_404(Upload.objects.select_related("bot"), pk=pk)
    choices = _choices(upload)
    if request.method == "POST":
        # Browsers change line breaks in a value, and a name may hold anything, so the form sends an index.
        answers = {str(number): value for number, (value, _) in enumerate(choices)}
        if (chosen := answers.get(request.POST.get("choice", ""))) is not None:
            uploads.answer(upload, chosen)
        return redirect(upload)
    template = "uploads/_status.html" if request.headers.get("HX-Target") == "status" else "uploads/detail.html"
    return render(request, template, {"upload": upload, "choices": choices})


@require_POST
def delete(request: HttpRequest, pk: int) -> HttpResponse:
    uploads.delete_upload(get_object_or_404(Upload, pk=pk))
    return redirect("upload")


def _choices(upload: Upload) -> list[Any]:
    if upload.state == Upload.State.NEEDS_ASSISTANT:
        return list(upload.question or [])
    return DATE_ORDERS if upload.state == Upload.State.NEEDS_DATE_ORDER else []


urlpatterns = [
    path("upload/", index, name="upload"),
    path("upload/<int:pk>/", detail, name="upload-detail"),
    path("upload/<int:pk>/delete/", delete, name="upload-delete"),
]
