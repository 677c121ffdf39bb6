from django.urls import path

from conversations.whatsapp import pages, webhooks

urlpatterns = [
    path("<str:name>/", webhooks.webhook, name="whatsapp-webhook"),
    # A redirect to the address above would lose the message.
    path("<str:name>", webhooks.webhook),
    path("<str:name>/status/<int:chunk>/<int:tries>/", webhooks.webhook, name="whatsapp-status"),
    path("<str:name>/settings/", pages.save_twilio, name="whatsapp-settings"),
    path("messages/<int:pk>/retry/", pages.retry, name="whatsapp-retry"),
]
