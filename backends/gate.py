"""The former names of what is in call_limits.py."""

from .call_limits import BudgetedDetector, BudgetedModel
from .call_limits import CallLimits as Gate
from .call_limits import SharedTraffic as Traffic

__all__ = ["BudgetedDetector", "BudgetedModel", "Gate", "Traffic"]
