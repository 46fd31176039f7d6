"""Commands: arguments in, text out, no logic.

Each imports what it needs when it runs, so that `--help` answers at once.
"""

import atexit
import gc
import logging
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
    "follow",
    "trim",
    "set_span",
    "merge",
    "report",
    "classes",
    "teach",
    "review",
    "export",
    "eval",
    "doctor",
):
    import_module(f".{commands}", __name__)


def main() -> None:
    # Imports make millions of objects that last. Looking for garbage among them, as they load and
    # again at the exit, took a quarter of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # When agents fail side by side, LangGraph may try to store the second's error after it has
    # shut down, and logs a traceback for that. The failure itself is told below.
    logging.getLogger("concurrent.futures").disabled = True
    try:
        app(prog_name="impact-cycle")
    except sqlite3.Error as error:
        from ..workspace import explain_store_failure

        _fail(explain_store_failure(error), 1)
    except (ImpactCycleError, OSError) as error:
        _fail(str(error), 2 if isinstance(error, InputError) else 1)


def _fail(message: str, code: int) -> None:
    print(f"error: {' '.join(message.splitlines())}", file=sys.stderr)
    sys.exit(code)
