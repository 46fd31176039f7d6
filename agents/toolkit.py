from .common.batch import current_batch, window_of
from .common.toolkit import Agent, Toolkit

__all__ = ["Agent", "Toolkit", "current_batch", "window_of"]
