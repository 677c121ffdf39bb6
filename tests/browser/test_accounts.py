from conversations.models import Installation
from conversations.services.accounts import setup_token
from tests.processes import OWNER_EMAIL, OWNER_PASSWORD


def test_a_newcomer_sets_up_logs_out_and_logs_in_again(stranger_page, check_page):
    page = stranger_page
    page.goto(f"/setup/{setup_token()}/")
    check_page(page)
    page.get_by_label("Email").fill(OWNER_EMAIL)
    page.get_by_label("Password").fill(OWNER_PASSWORD)
    page.get_by_role("button", name="Create my login").click()
    page.wait_for_url("/")
    assert (Installation.load().time_zone, Installation.load().daily_spend_cap) == ("UTC", 25)

    page.goto("/alerts/")
    page.get_by_role("button", name="Log out").click()
    page.wait_for_url("/login/")
    page.goto("/alerts/")
    check_page(page)
    page.get_by_label("Email").fill(OWNER_EMAIL)
    page.get_by_label("Password").fill(OWNER_PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url("/alerts/")
