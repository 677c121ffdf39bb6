"""The owner's account."""

from decimal import Decimal

from axes.utils import reset as forget_failed_logins
from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator as tokens
from django.core.cache import cache
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.core.mail import EmailMessage
from django.core.validators import validate_email
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_encode

from conversations.models import Installation
from conversations.services import mail
from conversations.services.nudges import nudge

# The email is the login name too.
EMAIL_CHARS = 150
SECONDS_BETWEEN_RESETS = 120


def setup_token() -> str | None:
    """What the set-up link carries. It is the same in every process, and void once there is an owner."""
    return None if User.objects.exists() else salted_hmac("set-up link", "", algorithm="sha256").hexdigest()[:32]


def is_setup_token(token: str) -> bool:
    expected = setup_token()
    return expected is not None and constant_time_compare(token, expected)


def set_up(*, email: str, password: str, daily_spend_cap: Decimal | None, time_zone: str) -> User | None:
    """Create the owner with their first settings. Return None if someone else was quicker."""
    Installation.load()
    with transaction.atomic():
        installation = Installation.objects.select_for_update().get()
        if User.objects.exists():
            return None
        installation.daily_spend_cap, installation.spend_cap_confirmed = daily_spend_cap, True
        installation.time_zone = time_zone
        installation.save()
        return User.objects.create_superuser(email, email, password)


def create_owner_from_environment() -> None:
    """Only the first time, so that a password changed since then stays changed."""
    email = settings.OWNER_EMAIL
    if not email or User.objects.exists():
        return
    try:
        validate_email(email if len(email) <= EMAIL_CHARS else "")
    except ValidationError:
        raise ImproperlyConfigured("GUARDIAN_OWNER_EMAIL must be an email address, such as you@example.com.") from None
    User.objects.create_superuser(email, email, settings.OWNER_PASSWORD)


def request_reset(email: str) -> None:
    """A worker sends the link, so that the page's speed does not tell a stranger whether the email has a login."""
    for user_id in User.objects.filter(email__iexact=email, is_active=True).values_list("pk", flat=True):
        if cache.add(f"password-reset:{user_id}", True, SECONDS_BETWEEN_RESETS):
            nudge("send_password_reset", user_id)


def send_reset_link(user_id: int) -> None:
    user, server = User.objects.get(pk=user_id), mail.connection()
    if server is None:
        return
    path = reverse("new_password", args=[urlsafe_base64_encode(b"%d" % user.pk), tokens.make_token(user)])
    body = render_to_string("registration/reset_email.txt", {"link": mail.dashboard_url() + path})
    server.send_messages([EmailMessage("Reset your Guardian password", body, mail.sender(), [user.email])])


def unlock(user: User) -> None:
    forget_failed_logins(username=user.get_username())
