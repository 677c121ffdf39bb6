from .alerts import Alert, Mute, Outbox
from .bots import Bot
from .curation import Curation, Erasure, Rescan, RescanChange
from .exchanges import Attempt, Exchange
from .fingerprints import Fingerprint
from .installation import Installation
from .judging import JudgeCall, Judgement
from .messages import Finding, Message, Outcome, Review, Role
from .removals import Removal
from .runs import Run, RunState
from .screening import Screening
from .spend import Metered, Price, Reservation, Spend
from .tallies import Tally
from .threads import Source, Thread
from .tuning import Backtest, RuleChange
from .uploads import ImportLock, Transcript, Upload, UploadPart
from .whatsapp import Chunk, Inbound
from .workers import Heartbeat

__all__ = [
    "Alert",
    "Attempt",
    "Backtest",
    "Bot",
    "Chunk",
    "Curation",
    "Erasure",
    "Exchange",
    "Finding",
    "Fingerprint",
    "Heartbeat",
    "ImportLock",
    "Inbound",
    "Installation",
    "JudgeCall",
    "Judgement",
    "Message",
    "Metered",
    "Mute",
    "Outbox",
    "Outcome",
    "Price",
    "Removal",
    "Rescan",
    "RescanChange",
    "Reservation",
    "Review",
    "Role",
    "RuleChange",
    "Run",
    "RunState",
    "Screening",
    "Source",
    "Spend",
    "Tally",
    "Thread",
    "Transcript",
    "Upload",
    "UploadPart",
]
