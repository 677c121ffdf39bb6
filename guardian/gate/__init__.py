"""The string rules: text in, verdict out. No model, network or database."""

from guardian.gate.first import Fold, Screening, Watch, fold, inspect, screen
from guardian.gate.rules import RULES, Mode, Parameter, Rule, explain
from guardian.gate.thresholds import LOOPS_ONLY, PRESETS, Thresholds
from guardian.gate.verdict import Finding, Verdict

__all__ = [
    "LOOPS_ONLY",
    "PRESETS",
    "RULES",
    "Finding",
    "Fold",
    "Mode",
    "Parameter",
    "Rule",
    "Screening",
    "Thresholds",
    "Verdict",
    "Watch",
    "explain",
    "fold",
    "inspect",
    "screen",
]
