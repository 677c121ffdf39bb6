from django.db.models import Subquery

from conversations.models import Message, Thread


def refresh_last_trip(thread: Thread) -> None:
    """Find a thread's newest trip again, after one was erased or rescanned."""
    trips = Message.objects.filter(thread=thread.pk, tripped=True).order_by("-sent_at")
    Thread.objects.filter(pk=thread.pk).update(last_tripped_at=Subquery(trips.values("sent_at")[:1]))
