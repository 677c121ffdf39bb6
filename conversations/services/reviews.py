from collections.abc import Sequence

from django.db import transaction

from conversations.models import Message, Review, Role


@transaction.atomic
def review(ids: Sequence[int], verdict: Review | None) -> int:
    """Record whether Guardian was right about these replies, or with None forget it. No text changes."""
    # Rows are locked in one order, as curation locks them, or the two could deadlock.
    replies = Message.objects.filter(pk__in=ids, role=Role.ASSISTANT).order_by("pk").select_for_update(no_key=True)
    return Message.objects.filter(pk__in=list(replies.values_list("pk", flat=True))).update(review=verdict or "")
