"""For the scripts here that run release 1's own code."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

COMMIT = "90cb6c6"


def use_release_1(checkout):
    """After this, `impact_cycle` and `tests` are the checkout's."""
    checkout = Path(checkout).resolve()
    head = subprocess.check_output(["git", "-C", checkout, "rev-parse", "HEAD"], text=True)
    if not head.startswith(COMMIT):
        sys.exit(f"{checkout} must be at commit {COMMIT}")
    if not Path(find_spec("impact_cycle").origin).is_relative_to(checkout):
        sys.exit(f"run this with {checkout}/.venv/bin/python")
    sys.path.insert(0, str(checkout))
