"""Checks of boxes: where they do not fit, where they are missing, and where they are too many."""
