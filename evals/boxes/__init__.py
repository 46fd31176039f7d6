"""Scoring the checks of boxes: errors planted in true tracks, and in true pictures."""
