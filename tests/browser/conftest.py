"""Real Chromium against a live server. Every test also fails on a script error or a breach of the page's policy."""

import os
import shutil

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

DESKTOP = {"width": 1360, "height": 860}
PHONE = {"width": 390, "height": 800}
CHROMIUM_NAMES = ("chromium", "chromium-browser", "google-chrome")
# Only a failing test waits this long, so it can allow for a busy machine.
PATIENCE_MS = 30_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="package")
def browser():
    """Playwright keeps an event loop running in this thread, so it must stop before any other package's tests."""
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)
    if path is None:
        pytest.skip("Browser tests need Chromium: install it, or set CHROMIUM to its path.")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Django takes that loop for async code, and would refuse the tests' own queries.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def stranger_page(browser, live_server, transactional_db):
    """A page that is not logged in. `goto` takes a path."""
    context = browser.new_context(base_url=live_server.url, viewport=DESKTOP, timezone_id="UTC")
    context.set_default_timeout(PATIENCE_MS)
    page, problems = context.new_page(), []
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
    yield page
    context.close()
    assert problems == []


@pytest.fixture
def page(stranger_page, owner_client, live_server, settings):
    """A page that is logged in as the owner."""
    name = settings.SESSION_COOKIE_NAME
    cookie = {"name": name, "value": owner_client.cookies[name].value, "url": live_server.url}
    stranger_page.context.add_cookies([cookie])
    return stranger_page


@pytest.fixture
def phone(page):
    page.set_viewport_size(PHONE)
    return page


@pytest.fixture
def check_page():
    """Assert that a page, as it stands, passes axe in both themes and fits a phone without scrolling sideways."""

    def check(page):
        size = page.viewport_size
        for scheme, viewport in (("light", DESKTOP), ("dark", PHONE)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size(viewport)
            serious = [
                (scheme, violation["id"], [node["html"][:200] for node in violation["nodes"][:3]])
                for violation in Axe().run(page).response["violations"]
                if violation["impact"] in ("serious", "critical")
            ]
            assert serious == []
            assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        page.emulate_media(color_scheme="light")
        page.set_viewport_size(size)

    return check
