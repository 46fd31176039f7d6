"""An hour of busy video against six minutes.

Each run is a process of its own, from the first frame to the last ruling.
"""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from ...backends.protocols import Models
from ...workspace import Session
from .measuring import Targets, in_a_new_process, peak_megabytes, scratch_folder, timed


def run_here(video: Path, models: Callable[[], Models]) -> dict[str, float]:
    began, read = time.perf_counter(), list[float]()

    def progress(task: str, done: float, total: float | None) -> None:
        if not read and task != "Reading the video":
            read.append(time.perf_counter())

    session = Session.create(video, store=f"{video}.store", progress=progress, models=models())
    seconds = timed(session.run)
    megabytes, status = peak_megabytes(), session.status()
    return seconds._asdict() | {
        "reading": read[0] - began,
        "megabytes": megabytes,
        "keyframes": len(session.memory.footage.keyframes),
        "claims": sum(status.claims.values()),
        "probes": status.probes,
    }


def main(
    write_video: Callable[[Path, float], Path], models: Callable[[], Models], minutes: float = 60
) -> None:
    """`write_video` takes a path and a length in seconds. `models` is called in each process."""

    def run_apart(folder: Path, minutes: float) -> dict[str, float]:
        video = write_video(Path(tempfile.mkdtemp(dir=folder), "busy.mp4"), minutes * 60)
        began = time.perf_counter()
        run = in_a_new_process(run_here, video, models) | {"whole": time.perf_counter() - began}
        print(
            f"{minutes:g} minutes: {run['whole']:.1f} s, of which {run['wall']:.1f} after start-up "
            f"and {run['reading']:.1f} reading the video; peak {run['megabytes']:.0f} MB; "
            f"{run['keyframes']} keyframes, {run['claims']} claims, {run['probes']} probes"
        )
        return run

    with scratch_folder() as folder:
        before, long, after = (run_apart(folder, minutes / share) for share in (10, 1, 10))
    # Against the better short run, since a disturbed one would flatter the long.
    ratios = {figure: long[figure] / min(before[figure], after[figure]) for figure in long}
    print(f"with start-up: {ratios['whole']:.2f}x; processor time: {ratios['processor']:.2f}x")
    targets = Targets()
    targets.at_most("time, start-up aside", ratios["wall"], 11, "x")
    targets.at_most("peak memory", ratios["megabytes"], 1.5, "x")
    targets.finish()
