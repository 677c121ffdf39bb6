from django.contrib import admin
from django.urls import include, path

from conversations.views import (
    accounts,
    alerts,
    connect,
    judging,
    overview,
    playground,
    replies,
    rescans,
    runs,
    samples,
    threads,
    uploads,
)

PAGES = (accounts, alerts, connect, judging, overview, playground, replies, rescans, runs, samples, threads, uploads)

urlpatterns = [
    path("", include("conversations.api.urls")),
    path("whatsapp/", include("conversations.whatsapp.urls")),
    *(path("", include(module)) for module in PAGES),
    path("admin/", admin.site.urls),
]
