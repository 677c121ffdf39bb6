import contextlib

from celery import shared_task
from django.core.exceptions import ObjectDoesNotExist

from conversations.services.nudges import nudge
from conversations.tasks.sweep import on_sweep
from conversations.whatsapp import answering
from guardian.background.lanes import threads


# Its threads do little but wait for the model.
@shared_task(name="answer_whatsapp")
@threads(16)
def answer_whatsapp(thread_id: int) -> None:
    # The owner may erase the thread at any moment.
    with contextlib.suppress(ObjectDoesNotExist):
        answering.answer_thread(thread_id)


@on_sweep
def sweep_whatsapp() -> None:
    for thread_id in answering.threads_due():
        nudge("answer_whatsapp", thread_id)
