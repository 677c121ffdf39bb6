from conversations.services.budgets import upkeep

from .sweep import on_sweep

on_sweep(upkeep.clear_expired_reservations)
on_sweep(upkeep.alert_on_spend)
