from django.contrib import admin

from conversations.models import Price


@admin.register(Price)
class PriceAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["model", "input", "output"]
    search_fields = ["model"]
