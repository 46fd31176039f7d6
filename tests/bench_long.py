"""An hour of busy video against six minutes: `python -m tests.bench_long [MINUTES]`.

Each run is a process of its own, from the first frame to the last ruling, with scripted models.
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support import parade, scripted


def peak_megabytes():
    # Linux's ru_maxrss starts from the parent's.
    if (status := Path("/proc/self/status")).exists():
        return int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def run_here(video):
    from impact_cycle import Session

    scripted.install(parade.ParadeModel(), parade.ParadeDetector())
    clock, read = time.perf_counter, []

    def progress(task, done, total):
        if not read and task != "Reading the video":
            read.append(clock())

    began, cpu = clock(), time.process_time()
    session = Session.create(video, store=f"{video}.store", progress=progress)
    status = session.run()
    return {
        "seconds": clock() - began,
        "cpu": time.process_time() - cpu,
        "reading": read[0] - began,
        "megabytes": peak_megabytes(),
        "keyframes": len(session.memory.footage.keyframes),
        "claims": Counter(status.claims).total(),
        "probes": status.probes,
    }


def run_apart(folder, minutes):
    video = parade.write_parade(Path(tempfile.mkdtemp(dir=folder)) / "parade.mp4", minutes * 60)
    code = "import sys, json, tests.bench_long as b; print(json.dumps(b.run_here(sys.argv[1])))"
    began = time.perf_counter()
    output = subprocess.check_output([sys.executable, "-c", code, video])
    run = json.loads(output) | {"whole": time.perf_counter() - began}
    print(
        f"{minutes:g} minutes: {run['whole']:.1f} s, of which {run['seconds']:.1f} after start-up "
        f"and {run['reading']:.1f} reading the video; peak {run['megabytes']:.0f} MB; "
        f"{run['keyframes']} keyframes, {run['claims']} claims, {run['probes']} probes"
    )
    return run


def main(minutes=60):
    os.environ["LANGSMITH_TRACING"] = "false"
    os.environ.pop("IMPACT_CYCLE_CACHE", None)
    with tempfile.TemporaryDirectory() as folder:
        before, long, after = (run_apart(folder, minutes / share) for share in (10, 1, 10))

    def ratio(figure):
        """Against the better short run, since a disturbed one would flatter the long."""
        return f"{long[figure] / min(before[figure], after[figure]):.2f}x"

    print(f"time: {ratio('whole')} (target: at most 11x)")
    print(f"  without start-up: {ratio('seconds')}; processor time: {ratio('cpu')}")
    print(f"peak memory: {ratio('megabytes')} (target: at most 1.5x)")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
