"""Logins. The dashboard has no roles, so Django's groups and permissions, which would suggest some, are not offered."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.auth import admin as stock_admin  # noqa: F401  (It registers what is taken out below.)
from django.contrib.auth.models import Group, User
from django.contrib.auth.password_validation import validate_password
from django.http import HttpRequest
from django.utils.html import format_html

from conversations.services.accounts import EMAIL_CHARS
from conversations.templatetags.ui import ago

from .listed import ListedAdmin

admin.site.unregister([Group, User])


class MemberForm(forms.ModelForm):  # type: ignore[type-arg]
    email = forms.EmailField(max_length=EMAIL_CHARS, help_text="It is the login name, and gets password resets.")

    class Meta:
        labels = {"is_active": "Can log in"}
        help_texts = {"is_active": "Switching this off logs them out at once. Their changes stay in the history."}

    def clean_email(self) -> str:
        email: str = self.cleaned_data["email"]
        if User.objects.filter(username__iexact=email).exclude(pk=self.instance.pk).exists():
            raise forms.ValidationError("This email has a login already.")
        return email


class NewMemberForm(MemberForm):
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        help_text="At least 8 characters. They can change it under Settings.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )


@admin.register(User)
class TeamAdmin(ListedAdmin):
    heading, noun = "Team", "login"
    explanation = "Everyone here can see and change everything, and gets the alerts unless you name other recipients."
    ordering = ["pk"]

    def describe(self, record: User) -> str:
        if not record.is_active:
            return "Cannot log in"
        return format_html("Last logged in {}", ago(record.last_login)) if record.last_login else "Never logged in"

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        """Nobody can lock themselves out, so one login always remains."""
        return ["email", "password"] if obj is None else ["email"] if obj == request.user else ["email", "is_active"]

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        return super().get_form(request, obj, change, form=MemberForm if obj else NewMemberForm, **kwargs)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        obj.username = obj.email
        if not change:
            obj.is_staff = obj.is_superuser = True
            obj.set_password(form.cleaned_data["password"])
        obj.save()

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """That would take their entries out of the settings' history."""
        return False
