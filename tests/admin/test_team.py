import pytest
from django.contrib.auth.models import User
from django.test import Client

from conversations.models import Price

PASSWORD = "seven swans on the canal"


def add(client, email="second@example.com", password=PASSWORD):
    return client.post("/admin/auth/user/add/", {"email": email, "password": password}, follow=True)


def test_a_new_login_reaches_the_settings_until_it_is_switched_off(owner_client):
    assert "Never logged in" in add(owner_client).text
    second = Client()
    second.post("/login/", {"username": "Second@example.com", "password": PASSWORD})
    assert second.get("/admin/conversations/installation/1/change/").status_code == 200

    owner_client.post(f"/admin/auth/user/{User.objects.latest('pk').pk}/change/", {"email": "second@example.com"})
    assert second.get("/").status_code == 302


@pytest.mark.parametrize(
    ("typed", "problem"), [({"email": "OWNER@example.com"}, "has a login already"), ({"password": "123"}, "too short")]
)
def test_a_taken_email_or_a_weak_password_is_refused(owner_client, typed, problem):
    assert problem in add(owner_client, **typed).text
    assert User.objects.count() == 1


def test_owners_can_change_their_email_but_not_lock_themselves_out(owner_client):
    page = f"/admin/auth/user/{User.objects.get().pk}/"
    owner_client.post(f"{page}change/", {"email": "new@example.com"})
    assert owner_client.post(f"{page}delete/", {"post": "yes"}).status_code == 403
    assert User.objects.values_list("username", "is_active").get() == ("new@example.com", True)


def test_changing_the_password_keeps_the_owner_logged_in(owner_client):
    typed = {"old_password": "correct horse battery", "new_password1": PASSWORD, "new_password2": PASSWORD}
    assert "Your password is changed." in owner_client.post("/admin/password_change/", typed, follow=True).text
    assert User.objects.get().check_password(PASSWORD)


def test_a_price_is_listed_and_can_be_deleted(owner_client):
    price = Price.objects.create(model="home-made", input=2, output=8)
    assert "$2.00 in and $8.00 out" in owner_client.get("/admin/conversations/price/").text
    page = f"/admin/conversations/price/{price.pk}/delete/"
    assert "Delete the model price" in owner_client.get(page).text
    owner_client.post(page, {"post": "yes"})
    assert not Price.objects.exists()
