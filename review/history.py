"""The history has moved to `workspace`."""

from ..workspace.history import steps as steps
