import pytest
from hypothesis import settings as hypothesis

from conversations.models import Bot, Source, Thread
from conversations.queries.installation import forget_installation
from conversations.services.bots import create_bot
from conversations.services.executor import close_connections
from tests.model_server import ModelServer

# For every run: one of Twilio's fixtures keeps all tests off the live service.
pytest_plugins = ["tests.mailbox", "tests.twilio_server"]

hypothesis.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
hypothesis.load_profile("quick")


@pytest.fixture(autouse=True)
def _fresh_settings(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    forget_installation()


@pytest.fixture
def bot(db):
    """A bot, with its API key as `bot.key`."""
    bot = Bot(name="companion")
    bot.key = create_bot(bot)
    return bot


@pytest.fixture
def thread(bot):
    return Thread.objects.create(bot=bot, key="whatsapp:+15550100", source=Source.REST)


@pytest.fixture
def owner(django_user_model):
    return django_user_model.objects.create_superuser("owner@example.com", "owner@example.com", "correct horse battery")


@pytest.fixture
def owner_client(client, owner):
    """Django's test client, logged in as the owner."""
    client.force_login(owner)
    return client


@pytest.fixture
def model():
    server = ModelServer()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup):
    yield
    # PostgreSQL will not drop the test database while the API's threads are connected to it.
    close_connections()
