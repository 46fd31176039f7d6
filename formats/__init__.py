"""Annotation formats in and out, one file each."""
