import zoneinfo
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from conversations.models import Installation
from conversations.models.alerts import AlertSettings
from conversations.models.spend import AccountCap

from .base import settings_of
from .tuning import TuningAdmin


@admin.register(Installation)
class InstallationAdmin(TuningAdmin):
    # Rules and alerts have pages of their own.
    exclude = ["rules", *settings_of(AlertSettings)]
    sections = [("General", ["time_zone"]), ("Spend", settings_of(AccountCap)), ("Retention", ["retention_days"])]

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Installation | None:
        return Installation.load() if object_id == "1" else None

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "time_zone":
            zones = [(name, name.replace("_", " ")) for name in sorted(zoneinfo.available_timezones())]
            kwargs["widget"] = forms.Select(choices=[("", "Not set (pages follow your browser; caps use UTC)"), *zones])
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect("admin:conversations_installation_change", 1)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
