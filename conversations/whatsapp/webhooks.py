"""What Twilio calls: the webhook for incoming messages, and the reports on each chunk."""

import contextlib
import re

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST
from twilio.request_validator import RequestValidator

from conversations.models import Bot, Chunk
from conversations.whatsapp import client, delivery
from conversations.whatsapp.receiving import receive
from guardian.refusals import Refusal
from guardian.text import storable

EMPTY_TWIML = '<?xml version="1.0" encoding="UTF-8"?><Response></Response>'
SID = re.compile(r"[\w-]{1,64}")
# A number, or the id that WhatsApp gives a user who hides theirs.
ADDRESS = re.compile(r"whatsapp:\S{1,200}")


@login_not_required
@csrf_exempt
@require_POST
def webhook(request: HttpRequest, name: str, chunk: int | None = None, tries: int = 0) -> HttpResponse:
    bot = Bot.objects.filter(name=storable(name)).first()
    origin = _signed_origin(request, bot) if bot and bot.on_whatsapp else None
    if bot is None or origin is None:
        return _refuse(403, "The signature is wrong. Check the bot's name, its Twilio auth token, and GUARDIAN_URL.")
    form = {key: storable(request.POST.get(key, "")) for key in request.POST}
    if not SID.fullmatch(form.get("MessageSid", "")):
        return _refuse(400, "MessageSid is missing or malformed.")
    chunks = Chunk.objects.filter(inbound__thread__bot=bot)
    if chunk is not None:
        _report(chunks.filter(pk=chunk, tries=tries), form)
    elif form.get("MessageStatus", "received") not in ("received", "receiving"):
        # The sender's own status callback may point here too, and must not be taken for a user's message.
        _report(chunks.filter(sid=form["MessageSid"]), form)
    elif ADDRESS.fullmatch(form.get("From", "")) and ADDRESS.fullmatch(form.get("To", "")):
        # A message that was erased is refused, and it would not help if Twilio tried again.
        with contextlib.suppress(Refusal):
            receive(bot, form, origin)
    else:
        return _refuse(400, "From and To must be WhatsApp addresses, such as whatsapp:+15550100.")
    return HttpResponse(EMPTY_TWIML, content_type="text/xml")


def _signed_origin(request: HttpRequest, bot: Bot) -> str | None:
    """Twilio signs the public address, which is not the one that a reverse proxy calls."""
    validator, signature = RequestValidator(bot.twilio_auth_token), request.headers.get("X-Twilio-Signature", "")
    host = request.get_host()
    origins = [settings.GUARDIAN_URL] if settings.GUARDIAN_URL else [f"https://{host}", f"http://{host}"]
    path = request.get_full_path()
    return next((origin for origin in origins if validator.validate(origin + path, request.POST, signature)), None)


def _report(chunks: QuerySet[Chunk], form: dict[str, str]) -> None:
    if status := client.STATUSES.get(form.get("MessageStatus", "")):
        code = form.get("ErrorCode", "")
        delivery.record(chunks, client.Report.of(status, form["MessageSid"], int(code) if code.isdecimal() else None))


def _refuse(status: int, reason: str) -> HttpResponse:
    return HttpResponse(reason, status=status, content_type="text/plain")
