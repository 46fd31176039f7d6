"""Commands: arguments in, text out, no logic.

Each imports what it needs when it runs, so that `--help` answers at once.
"""

import sqlite3
import sys
from importlib import import_module

from ..memory.errors import ImpactCycleError, InputError
from .app import app

# In the order of `--help`.
for commands in (
    "run",
    "batch",
    "worker",
    "sessions",
    "questions",
    "claims",
    "ask",
    "log",
    "edit",
    "undo",
    "add",
    "set_box",
    "set_span",
    "merge",
    "review",
    "exporting",
    "eval",
):
    import_module(f".{commands}", __name__)


def main() -> None:
    try:
        app(prog_name="impact-cycle")
    except (ImpactCycleError, OSError, sqlite3.Error) as error:
        where = "the store cannot be used: " if isinstance(error, sqlite3.Error) else ""
        print(f"error: {where}{' '.join(str(error).splitlines())}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
