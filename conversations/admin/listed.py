from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse


class ListedAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    """A short list of small records, shown with the dashboard's components."""

    change_form_template = "admin/conversations/record.html"
    delete_confirmation_template = "admin/conversations/record_delete.html"

    heading: str
    explanation: str
    noun: str

    def describe(self, record: Any) -> str:
        """The line under a record's name."""
        raise NotImplementedError

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        records = self.get_queryset(request) if self.has_view_permission(request) else ()
        rows = [(record, self.describe(record)) for record in records]
        context = {"opts": self.opts, "listing": self, "title": self.heading, "rows": rows}
        return TemplateResponse(request, "admin/conversations/records.html", context)

    def changeform_view(
        self, request: HttpRequest, object_id: str | None = None, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        return super().changeform_view(request, object_id, form_url, {"listing": self})

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return self._to_list()

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        messages.success(request, f"{obj} was added.")
        return self._to_list()

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        messages.success(request, "Saved.")
        return self._to_list()

    def _to_list(self) -> HttpResponse:
        return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_changelist")
