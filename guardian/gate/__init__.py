"""The string rules: text in, verdict out. No model, network or database."""

from guardian.gate.folding import Fold, fold
from guardian.gate.healing import inspect
from guardian.gate.rules import RULES, Mode, Parameter, Rule, explain
from guardian.gate.screening import Screening, screen
from guardian.gate.thresholds import LOOPS_ONLY, PRESETS, Thresholds
from guardian.gate.verdict import Finding, Verdict
from guardian.gate.watch import Watch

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
