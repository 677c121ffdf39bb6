"""Run limits and daily caps: reserve before each model call, and settle after it."""

from .attempts import Allowance, admit, record, renew, settle
from .calls import reserve, settle_call
from .refusals import Crowded

__all__ = ["Allowance", "Crowded", "admit", "record", "renew", "reserve", "settle", "settle_call"]
