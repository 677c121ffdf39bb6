from typing import Any

from celery.beat import ScheduleEntry, Scheduler

from guardian.background.publisher import publisher


class NudgeScheduler(Scheduler):
    """Beat without a schedule file. It sends through the publisher, so it outlasts a broker that is down or hung."""

    producer: Any = None

    def setup_schedule(self) -> None:
        self.merge_inplace(self.app.conf.beat_schedule)
        # Work may have waited through a restart.
        for entry in self.schedule.values():
            self.apply_async(entry)

    def apply_async(self, entry: ScheduleEntry, *_: object, **__: object) -> None:
        publisher.put(str(entry.task))
