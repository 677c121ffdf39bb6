import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "guardian.settings")
app = Celery("guardian", broker="memory://", include=["conversations.tasks"])
app.set_default()
