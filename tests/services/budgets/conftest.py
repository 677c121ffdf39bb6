import pytest

from conversations.queries.prices import forget_prices


@pytest.fixture(autouse=True)
def _fresh_prices():
    forget_prices()
