from django.contrib import admin

from conversations.models import Price
from guardian.runs.money import format_dollars

from .listed import ListedAdmin


@admin.register(Price)
class PriceAdmin(ListedAdmin):
    heading, noun = "Model prices", "price"
    explanation = "For models that the bundled price list lacks. Without a price, only token caps bound a model."

    def describe(self, record: Price) -> str:
        return f"{format_dollars(record.input)} in and {format_dollars(record.output)} out, per million tokens"
