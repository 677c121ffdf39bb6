from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.utils import unquote
from django.core.exceptions import PermissionDenied
from django.db.models import Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path

from conversations.models import Bot
from conversations.models.judging import JudgeSettings
from conversations.models.runs import RunLimits
from conversations.models.spend import SpendCaps
from conversations.models.whatsapp import TwilioSettings
from conversations.services.bots import create_bot, rotate_key
from conversations.services.removal import remove_bot

from .base import settings_of
from .tuning import TuningAdmin


@admin.register(Bot)
class BotAdmin(TuningAdmin):
    exclude = ["rules"]
    sections = [
        ("Bot", ["name", "kind", "mode", "paused"]),
        ("Model", ["upstream_url", "upstream_key", "model", "system_prompt", "max_output_tokens"]),
        ("When a reply goes wrong", ["fallback_text", "retry_penalty"]),
        ("Window and delivery", ["window_turns", "window_chars", "chunk_chars", "max_chunks"]),
        ("Judge", settings_of(JudgeSettings)),
        ("Run limits", settings_of(RunLimits)),
        ("Daily caps", settings_of(SpendCaps)),
        ("WhatsApp", settings_of(TwilioSettings)),
        ("Time-outs and rate", ["connect_timeout", "idle_timeout", "total_timeout", "rate_limit"]),
    ]

    def get_urls(self) -> list[URLPattern]:
        key = path("<int:object_id>/key/", self.admin_site.admin_view(self.key_view), name="conversations_bot_key")
        return [key, *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """The admin's first page lists the bots."""
        return self.admin_site.index(request)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if change:
            super().save_model(request, obj, form, change)
        else:
            obj.new_key = create_bot(obj)

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        # Shown in this very answer: a redirect would have to carry the key in a cookie or the session.
        return self.page(request, "key.html", obj, title="API key", key=obj.new_key)

    def key_view(self, request: HttpRequest, object_id: int) -> HttpResponse:
        bot, key = self.editable(request, object_id), ""
        if request.method == "POST":
            # Reloading the page that showed a new key must not replace that key.
            if request.POST.get("replaces") != bot.key_prefix:
                messages.warning(request, "That key was already replaced. Nothing has changed.")
                return redirect(request.path)
            key = rotate_key(bot)
            self.log_change(request, bot, "Replaced the API key.")
        return self.page(request, "key.html", bot, title="API key", key=key)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Django's own view would load every dependent row, and delete them all in one transaction."""
        bot = self.editable(request, unquote(object_id))
        if not self.has_delete_permission(request, bot):
            raise PermissionDenied
        if request.POST.get("name", "").strip() == bot.name:
            self.log_deletions(request, Bot.objects.filter(pk=bot.pk))
            is_done = remove_bot(bot)
            messages.success(
                request, f"{bot} was deleted." if is_done else f"{bot} is being deleted in the background."
            )
            return redirect("admin:index")
        totals = {"threads": bot.threads.count(), **bot.threads.aggregate(turns=Sum("message_count", default=0))}
        return self.page(request, "delete.html", bot, title=f"Delete {bot}", mistyped=bool(request.POST), **totals)
