"""Every route is closed unless it is listed here."""

import re

import pytest
from django.urls import URLResolver, get_resolver, resolve

from conversations.api.asgi import serves

OPEN = {
    "healthz",
    "login/",
    "admin/login/",
    "password/",
    "password/<uidb64>/<token>/",
    "setup/<token>/",
}
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
PLACEHOLDER = re.compile(r"<(?:(\w+):)?\w+>")
SAMPLES = {"uuid": "00000000-0000-0000-0000-000000000000"}


def walk(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern).removeprefix("^")
        yield from walk(pattern.url_patterns, route) if isinstance(pattern, URLResolver) else [route]


def path_for(route):
    # A few routes are regular expressions, with an optional end or a named group.
    route = re.sub(r"\(\?:.*\)\?", "", route)
    route = re.sub(r"\(\?P<\w+>[^)]*\)", "conversations", route).removesuffix("$")
    return "/" + PLACEHOLDER.sub(lambda match: SAMPLES.get(match[1], "1"), route)


ROUTES = sorted(set(walk(get_resolver().url_patterns)))
KEYED = [route for route in ROUTES if serves(f"/{route}") and route != "api/v1/"]
SIGNED = ["whatsapp/<str:name>", "whatsapp/<str:name>/", "whatsapp/<str:name>/status/<int:chunk>/<int:tries>/"]
PAGES = [route for route in ROUTES if route not in {*OPEN, *KEYED, *SIGNED}]


def test_the_list_of_open_routes_is_current():
    assert set(ROUTES) >= {*OPEN, *SIGNED}


def test_every_page_sends_a_stranger_to_log_in_even_with_a_bots_key(client, bot):
    for path in map(path_for, PAGES):
        assert resolve(path)
        for method in METHODS:
            answer = client.generic(method, path, headers={"Authorization": f"Bearer {bot.key}"})
            assert answer.status_code == 302, (method, path)
            assert answer.url.startswith(("/login/?next=", "/admin/login/?next=")), (method, path)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer gdn_wrong"}])
def test_every_api_route_needs_a_key_even_from_the_owner(owner_client, bot, headers):
    assert KEYED
    for path in map(path_for, KEYED):
        statuses = {owner_client.generic(method, path, "{}", headers=headers).status_code for method in METHODS}
        assert statuses - {405} == {401}, path


def test_every_webhook_needs_a_signature(client, bot):
    bot.name, bot.twilio_account_sid, bot.twilio_auth_token = "1", "AC" + "0" * 32, "token"
    bot.save()
    for path in map(path_for, SIGNED):
        assert client.post(path, {"MessageSid": "SM1", "From": "whatsapp:+15550100", "Body": "Hi"}).status_code == 403
