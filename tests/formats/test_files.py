"""A file is written whole or not at all."""

import subprocess
import sys

import pytest

KILLED = """
import os, pathlib, sys
from impact_cycle.formats.files import write_whole
os.fsync = lambda _: os.kill(os.getpid(), 9)
write_whole(pathlib.Path(sys.argv[1]), b"new")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without a name")
def test_a_killed_export_leaves_nothing_behind(tmp_path):
    (target := tmp_path / "out.json").write_bytes(b"old")
    assert subprocess.run([sys.executable, "-c", KILLED, target], check=False).returncode == -9
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"out.json": b"old"}
