"""Pages show whole threads only: none that an import is still writing, and none that is being erased."""

from django.db.models import QuerySet

from conversations.models import Erasure, Thread


def visible_threads() -> QuerySet[Thread]:
    return Thread.objects.filter(loading=False, erasure=None)


def hidden_thread_ids() -> set[int]:
    loading = Thread.objects.filter(loading=True).values_list("pk", flat=True)
    return set(loading.union(Erasure.objects.values_list("pk", flat=True)))
