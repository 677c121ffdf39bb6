from celery import shared_task

from conversations.models import Outbox
from conversations.services import alert_mail, digest, mail, watching
from conversations.services.nudges import nudge
from conversations.tasks.sweep import on_sweep


@shared_task(name="send_alerts")
def send_alerts() -> None:
    if mail.server():
        alert_mail.send_alerts()


@shared_task(name="send_digest")
def send_digest() -> None:
    digest.send_digest()


@shared_task(name="watch_trips")
def watch_trips() -> None:
    watching.watch_trips()


@on_sweep
def sweep_alerts() -> None:
    nudge("watch_trips")
    if mail.server() is None:
        alert_mail.give_up_on_old_alerts()
        return
    if alert_mail.waiting().exists():
        nudge("send_alerts")
    if digest.digest_due(Outbox.load()):
        nudge("send_digest")
