"""What the settings of a bot and of the installation share."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse

from conversations.models.fields import SecretField


def settings_of(model: type[models.Model]) -> list[str]:
    return [field.name for field in model._meta.fields if field.editable and not field.primary_key]


def clear_box(secret: str) -> str:
    return f"clear_{secret}"


class SettingsForm(forms.ModelForm):  # type: ignore[type-arg]
    """A stored secret is never rendered. An empty box keeps it, and a tick removes it."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.secrets = [name for name in self.fields if clear_box(name) in self.fields]
        # The page carries what it first showed, so that saving a stale one does not undo a pause from elsewhere.
        for field in self.fields.values():
            field.show_hidden_initial = not isinstance(field.widget, forms.PasswordInput)
        for name, value in self.initial.items():
            if isinstance(value, Decimal):
                # The database pads an amount with zeros.
                self.initial[name] = Decimal(f"{value.normalize():f}")
        for name in self.secrets:
            self.initial[name] = ""
            self.fields[name].widget.attrs["placeholder"] = "Saved. Type to replace it."

    def clean(self) -> dict[str, Any]:
        # Browsers send a text box's line breaks as CRLF.
        cleaned = {
            name: value.replace("\r\n", "\n") if isinstance(value, str) else value
            for name, value in (super().clean() or {}).items()
        }
        for name in self.secrets:
            if cleaned.get(clear_box(name)):
                setattr(self.instance, name, "")
        return cleaned

    @property
    def changed_settings(self) -> list[str]:
        def is_changed(name: str) -> bool:
            if name in self.secrets:
                return bool(self.cleaned_data[name] or self.cleaned_data[clear_box(name)])
            first_shown = self.data.get(self[name].html_initial_name)
            untouched = first_shown is not None and name not in self.changed_data
            return not untouched and self.cleaned_data[name] != self.initial[name]

        return [name for name in settings_of(type(self.instance)) if name in self.fields and is_changed(name)]


class SettingsAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = SettingsForm
    change_form_template = "admin/conversations/settings_form.html"
    formfield_overrides = {models.TextField: {"widget": forms.Textarea({"rows": 4, "dir": "auto"})}}

    # Titles with their settings. A setting that no section names, and that is not excluded, comes last.
    sections: Sequence[tuple[str, Sequence[str]]] = ()

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        placed = {*(self.exclude or ()), *(name for _, names in self.sections for name in names)}
        rest = [name for name in settings_of(self.model) if name not in placed]
        return [
            (title, {"fields": [self._boxes(name, obj) for name in names]})
            for title, names in (*self.sections, ("Other", rest))
            if names
        ]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        boxes = {
            clear_box(field.name): forms.BooleanField(label=f"Remove the saved {field.verbose_name}", required=False)
            for field in self.opts.fields
            if len(self._boxes(field.name, obj)) > 1
        }
        return super().get_form(request, obj, change, form=type(self.form.__name__, (self.form,), boxes), **kwargs)

    def has_view_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Django's read-only form would print the secrets."""
        return self.has_change_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """Only what was edited, since workers and other pages write to the same row."""
        obj.save(update_fields=form.changed_settings)

    def response_change(self, request: HttpRequest, obj: Any) -> HttpResponse:
        messages.success(request, "Saved.")
        return redirect(request.path)

    def construct_change_message(self, request: HttpRequest, form: Any, formsets: Any, add: bool = False) -> Any:
        if add:
            return [{"added": {}}]
        labels = [str(form.fields[name].label) for name in form.changed_settings]
        return [{"changed": {"fields": labels}}] if labels else "Saved without a change."

    def editable(self, request: HttpRequest, object_id: int | str) -> Any:
        if (obj := self.get_object(request, str(object_id))) is None:
            raise Http404
        if not self.has_change_permission(request, obj):
            raise PermissionDenied
        return obj

    def page(self, request: HttpRequest, template: str, obj: Any, **context: Any) -> HttpResponse:
        shared = self.admin_site.each_context(request) | {"opts": self.opts, "original": obj}
        return TemplateResponse(request, f"admin/conversations/{template}", shared | context)

    def _boxes(self, name: str, obj: Any) -> list[str]:
        is_saved_secret = isinstance(self.opts.get_field(name), SecretField) and obj and getattr(obj, name)
        return [name, clear_box(name)] if is_saved_secret else [name]
