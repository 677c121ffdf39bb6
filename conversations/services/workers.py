from django.db.models import Max
from django.utils import timezone

from conversations.models import Heartbeat, Message


def record_sweep() -> None:
    heartbeat = Heartbeat.objects.get_or_create(pk=1)[0]
    heartbeat.swept_at = timezone.now()
    waiting = Message.objects.filter(screening_due=True)
    if not waiting.filter(pk__lte=heartbeat.mark).exists():
        heartbeat.mark = waiting.aggregate(newest=Max("pk", default=0))["newest"]
        heartbeat.marked_at = heartbeat.swept_at
    heartbeat.save()
