"""Everything that differs between installations comes from the environment: see docs/deploying.md."""

from pathlib import Path
from urllib.parse import urlsplit

from guardian import environment

PACKAGE_DIR = Path(__file__).resolve().parent
DATA_DIR = environment.data_dir()
GUARDIAN_URL = environment.public_url()
REDIS_URL = environment.redis_url()
EMAIL_URL = environment.email_url()
OWNER_EMAIL, OWNER_PASSWORD = environment.owner()
LOG_LEVEL = environment.log_level()

DATABASES = {"default": environment.database(DATA_DIR)}
SECRET_KEY = environment.secret_key(DATA_DIR, shared=DATABASES["default"]["ENGINE"] == environment.POSTGRESQL)

INSTALLED_APPS = [
    "conversations",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "servestatic.middleware.ServeStaticMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "conversations.middleware.dashboard",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "guardian.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # Inside the package in a wheel, beside it in a checkout.
        "DIRS": [
            PACKAGE_DIR / "templates" if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent / "templates"
        ],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
TIME_ZONE = "UTC"
STATIC_URL = "/static/"
SERVESTATIC_USE_FINDERS = True

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if GUARDIAN_URL:
    ALLOWED_HOSTS.append(environment.bracketed(urlsplit(GUARDIAN_URL).hostname or ""))
    CSRF_TRUSTED_ORIGINS = [GUARDIAN_URL]
# Whose X-Forwarded-For is believed. Without a public address there is no proxy to believe.
TRUSTED_PROXIES = environment.trusted_proxies("127.0.0.1,::1" if GUARDIAN_URL else "")
if GUARDIAN_URL.startswith("https://"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = urlsplit(GUARDIAN_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These two ask for HSTS on every subdomain and in browsers' built-in lists, which is the domain owner's decision.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "/"
PASSWORD_RESET_TIMEOUT = 3600
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
# By name and address together, so that a stranger's guesses cannot lock the owner out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = AXES_VERBOSE = False
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"discreet": {"()": "guardian.logformat.DiscreetFormatter", "reveal": LOG_LEVEL == "DEBUG"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "discreet", "level": LOG_LEVEL}},
    # Libraries stay at warnings whatever the level: below that, they log addresses, queries and bodies.
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "guardian": {"level": LOG_LEVEL},
        "conversations": {"level": LOG_LEVEL},
        "django": {"handlers": [], "level": "WARNING"},
        # Its warnings name each failed login, and people type passwords into the wrong box.
        "axes": {"level": "ERROR"},
    },
}
