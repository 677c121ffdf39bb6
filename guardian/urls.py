from django.contrib import admin
from django.urls import include, path

PAGES = (
    "accounts",
    "alerts",
    "connect",
    "health",
    "judging",
    "overview",
    "playground",
    "replies",
    "rescans",
    "runs",
    "samples",
    "threads",
    "uploads",
)

urlpatterns = [
    path("", include("conversations.api.urls")),
    path("whatsapp/", include("conversations.whatsapp.urls")),
    *(path("", include(f"conversations.views.{module}")) for module in PAGES),
    path("admin/", admin.site.urls),
]

handler400 = "conversations.views.health.bad_request"
handler500 = "conversations.views.health.server_error"
