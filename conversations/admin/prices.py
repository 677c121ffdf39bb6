from typing import TYPE_CHECKING

from django.contrib import admin

from conversations.models import Price

ModelAdmin = admin.ModelAdmin[Price] if TYPE_CHECKING else admin.ModelAdmin


@admin.register(Price)
class PriceAdmin(ModelAdmin):
    list_display = ["model", "input", "output"]
    search_fields = ["model"]
