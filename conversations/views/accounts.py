"""Setting up, logging in and out, and passwords."""

from decimal import Decimal
from typing import Any

from django import forms
from django.contrib import auth
from django.contrib.auth import views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.contrib.auth.password_validation import validate_password
from django.contrib.messages.views import SuccessMessageMixin
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.generic import RedirectView

from conversations.models.installation import validate_time_zone
from conversations.services import accounts, mail

PASSWORD_BACKEND = "django.contrib.auth.backends.ModelBackend"


class SetupForm(forms.Form):
    email = forms.EmailField(
        max_length=accounts.EMAIL_CHARS,
        help_text="You log in with it, and alerts go to it.",
        widget=forms.EmailInput({"autocomplete": "username", "autofocus": True}),
    )
    password = forms.CharField(
        strip=False,
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    daily_spend_cap = forms.DecimalField(
        label="Daily spending cap, in US dollars",
        initial=25,
        required=False,
        min_value=Decimal("0.01"),
        max_digits=8,
        decimal_places=2,
        help_text="Model calls stop for the day once all your bots together reach it. Leave it empty for no cap.",
    )
    time_zone = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        validate_password(password, User(email=self.cleaned_data.get("email", "")))
        return password

    def clean_time_zone(self) -> str:
        """The browser fills this in, so its owner could not mend a name that is unknown here."""
        name: str = self.cleaned_data["time_zone"]
        try:
            validate_time_zone(name)
        except ValidationError:
            return ""
        return name


class LoginForm(AuthenticationForm):
    error_messages = AuthenticationForm.error_messages | {"invalid_login": "That email and password do not match."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = "Email"
        self.fields["username"].widget.attrs["inputmode"] = "email"

    def clean_username(self) -> str:
        """Every way to capitalise an email is one login, with one count of failures."""
        typed: str = self.cleaned_data["username"]
        known = User.objects.filter(username__iexact=typed).values_list("username", flat=True).first()
        return known or typed.lower()


class LoginView(views.LoginView):
    form_class = LoginForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs, needs_setup=not User.objects.exists())


class ResetRequestForm(forms.Form):
    email = forms.EmailField(widget=forms.EmailInput({"autocomplete": "username", "autofocus": True}))


class NewPasswordView(views.PasswordResetConfirmView):
    template_name = "registration/new_password.html"
    success_url = "/"
    post_reset_login = True
    post_reset_login_backend = PASSWORD_BACKEND

    def form_valid(self, form: Any) -> HttpResponse:
        accounts.unlock(form.user)
        return super().form_valid(form)


class ChangePasswordView(SuccessMessageMixin, views.PasswordChangeView):  # type: ignore[type-arg]
    template_name = "registration/change_password.html"
    success_url = "/admin/"
    success_message = "Your password is changed."


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    form = ResetRequestForm(request.POST if request.method == "POST" else None)
    can_mail = mail.connection() is not None
    if asked := can_mail and form.is_valid():
        accounts.request_reset(form.cleaned_data["email"])
    return render(request, "registration/forgot_password.html", {"form": form, "can_mail": can_mail, "asked": asked})


@login_not_required
@never_cache
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if User.objects.exists():
        return redirect("login")
    if not accounts.is_setup_token(token):
        raise Http404
    form = SetupForm(request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "registration/setup.html", {"form": form})
    if owner := accounts.set_up(**form.cleaned_data):
        auth.login(request, owner, PASSWORD_BACKEND)
    return redirect("/")


urlpatterns = [
    path("setup/<token>/", setup, name="setup"),
    path("login/", LoginView.as_view(), name="login"),
    path("logout/", views.LogoutView.as_view(), name="logout"),
    path("password/", forgot_password, name="forgot_password"),
    path("password/<uidb64>/<token>/", NewPasswordView.as_view(), name="new_password"),
    path("admin/password_change/", ChangePasswordView.as_view()),
    path("admin/password_change/done/", RedirectView.as_view(pattern_name="admin:index")),
    path("admin/login/", login_not_required(RedirectView.as_view(pattern_name="login", query_string=True))),
]
