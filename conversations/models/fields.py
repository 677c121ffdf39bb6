import base64
import functools
import hashlib
from typing import TYPE_CHECKING, Any

from cryptography.fernet import Fernet, InvalidToken
from django import forms
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import models

if TYPE_CHECKING:
    TextField = models.TextField[str, str]
else:
    TextField = models.TextField


@functools.cache
def cipher(secret: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(f"secrets at rest:{secret}".encode()).digest()))


class SecretField(TextField):
    """Text that is encrypted in the database and never rendered in a form."""

    def get_prep_value(self, value: Any) -> str:
        return cipher(settings.SECRET_KEY).encrypt(value.encode()).decode() if value else ""

    def from_db_value(self, value: str, *_: object) -> str:
        try:
            return cipher(settings.SECRET_KEY).decrypt(value).decode() if value else ""
        except InvalidToken:
            raise ImproperlyConfigured(
                "The stored provider keys were encrypted with another secret. "
                "Set GUARDIAN_SECRET_KEY to the secret that this database was used with."
            ) from None

    def formfield(self, *args: Any, **kwargs: Any) -> forms.Field | None:
        kwargs["widget"] = forms.PasswordInput({"autocomplete": "new-password"})
        return super().formfield(*args, **kwargs)

    def save_form_data(self, instance: models.Model, data: Any) -> None:
        # The form never shows the secret, so an empty box means "keep it".
        if data:
            super().save_form_data(instance, data)
