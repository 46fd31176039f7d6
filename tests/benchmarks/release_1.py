"""The demo and three commands against release 1's. Its argument is `commands` to skip the demo.

Release 1 comes from this repository's history, and runs on the libraries that are installed here.
Both start from an empty cache. The times are processor times, which a busy machine changes least.
"""

import json
import os
import shutil
import subprocess
import sys
import tarfile
from io import BytesIO
from statistics import median
from typing import NamedTuple

from impact_cycle.evals.benchmarks.measuring import Targets, sample_clip, scratch_folder
from tests.conftest import ROOT
from tests.release_1.checkout import COMMIT
from tests.support.data_sets import write_streets
from tests.support.scripted import street_graph, write_json

PROGRAM = [sys.executable, "-c", "from impact_cycle.cli import main; main()"]
TURNS = 5


class Finished(NamedTuple):
    seconds: float
    gigabytes: float
    printed: object


def unpack_release_1(folder):
    """As its wheel lays it out: every folder of the repository under `impact_cycle`."""
    package = folder / "impact_cycle"
    with tarfile.open(
        fileobj=BytesIO(subprocess.check_output(["git", "-C", ROOT, "archive", COMMIT]))
    ) as archive:
        archive.extractall(package, filter="data")
    shutil.copytree(package / "impact_cycle", package, dirs_exist_ok=True)
    return folder


def command(release, *arguments):
    """`release` is a folder that its package lies in, and that its store is made in."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    line = [*PROGRAM, *map(str, arguments), "--store", "store", "--json"]
    with subprocess.Popen(line, cwd=release, env=environment, stdout=subprocess.PIPE) as process:
        printed = process.stdout.read()
        _, failure, used = os.wait4(process.pid, 0)
    if failure:
        sys.exit(f"{arguments[0]} failed in {release}")
    gigabytes = used.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return Finished(used.ru_utime + used.ru_stime, gigabytes, json.loads(printed))


def time_commands(releases, video, graph, targets):
    starting = "run", video, "--graph", graph, "--backend", "none"
    sessions = [command(release, *starting).printed["session"] for release in releases]
    for name in ("status", "questions", "answer"):
        turns = [
            [
                command(release, name, session, *[f"q-c{turn}", "yes"] * (name == "answer")).seconds
                for release, session in zip(releases, sessions, strict=True)
            ]
            for turn in range(1, TURNS + 1)
        ]
        today, then = map(median, zip(*turns, strict=True))
        targets.at_most(f"{name}, {today:.2f} s against {then:.2f} s", today / then, 0.5, "x")


def main(only=None):
    targets = Targets()
    with scratch_folder() as folder:
        (folder / "today").mkdir()
        releases = folder / "today", unpack_release_1(folder / "release 1")
        (video,) = write_streets(folder, 1)
        time_commands(releases, video, write_json(folder / "graph.json", street_graph()), targets)
        if only != "commands":
            today, then = (command(each, "run", sample_clip("bikes.mp4")) for each in releases)
            name = f"the demo, {today.seconds:.0f} s against {then.seconds:.0f} s"
            targets.at_most(name, today.seconds / then.seconds, 0.6, "x")
            targets.at_most("the demo's memory", today.gigabytes, 4, " GB")
    targets.finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
