"""Checks of who is who along tracks, as pure functions on arrays."""
