"""What many boxes cost in time, memory and storage."""

import gc
import multiprocessing
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from io import StringIO
from itertools import product
from pathlib import Path
from statistics import median

from ...workspace import Session, Settings, Workspace, edits
from .dense_tracks import write_blank_video, write_tracks
from .measuring import (
    Seconds,
    Targets,
    in_a_new_process,
    peak_megabytes,
    scratch_folder,
    store_megabytes,
    timed,
)

TRACKS, FRAMES = 20, 18_000
MANY_TRACKS, THEIR_LENGTH = 1200, 625
TURNS, QUICK_EDITS = 5, 12

RunCommand = Callable[[list[str]], object]
"""The command line, in this process."""


@cache
def blank_video(folder: Path, frames: int) -> Path:
    return write_blank_video(folder / f"{frames}.mp4", frames)


def imported(folder: Path, tracks: int, length: int, frames: int) -> Path:
    """A new store with one session."""
    store = folder / f"{tracks} by {length}"
    graph = write_tracks(folder / "graph.json", tracks, length, frames)
    settings = Settings(backend="none")
    Workspace(store).create(blank_video(folder, frames), graph=graph, settings=settings).run()
    return store


def only_session(store: Path) -> Session:
    (session,) = Workspace(store).sessions()
    return session


def new_box(number: int) -> edits.SetBox:
    return edits.SetBox(entity=f"t{number % TRACKS}", frame=number, box=(9, 9, 50 + number, 60))


def commands(store: Path, turn: int) -> dict[str, list[str]]:
    """The arguments of each, with a question that is open and a box that is new."""
    session, edit = only_session(store), new_box(turn)
    arguments = {
        "answer": [session.questions()[0].id, "yes"],
        "set-box": [edit.entity, str(edit.frame), ",".join(map(str, edit.box))],
        "status": [],
        "questions": [],
    }
    return {name: [name, session.id, *rest, f"--store={store}"] for name, rest in arguments.items()}


def time_command(run: RunCommand, arguments: list[str]) -> Seconds:
    gc.collect()  # Or the first collection would pay for copying the parent's pages.
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        return timed(lambda: run(arguments))


def peak_over(run: RunCommand, commands: dict[str, list[str]]) -> float:
    for arguments in commands.values():
        time_command(run, arguments)
    return peak_megabytes()


def compare_commands(run: RunCommand, small: Path, large: Path, targets: Targets) -> None:
    # Each timed process is then forked with every import done, and with no session in a cache.
    peak_over(run, commands(small, 0))
    multiprocessing.set_forkserver_preload([__name__, *sys.modules])
    runs: defaultdict[tuple[str, Path], list[Seconds]] = defaultdict(list)
    for turn, store in product(range(1, TURNS + 1), (small, large)):
        for name, arguments in commands(store, turn).items():
            seconds = in_a_new_process(time_command, run, arguments, start="forkserver")
            runs[name, store].append(seconds)
    medians = {key: Seconds(*map(median, zip(*runs[key], strict=True))) for key in runs}
    for name in dict.fromkeys(name for name, _ in runs):
        few, many = medians[name, small], medians[name, large]
        print(
            f"{name}: {many.processor * 1000:.0f} ms of processor time against "
            f"{few.processor * 1000:.0f}; by the clock, {many.wall * 1000:.0f} against "
            f"{few.wall * 1000:.0f}"
        )
        targets.at_most(f"{name} on ten times the boxes", many.processor / few.processor, 1.5, "x")
    peak = in_a_new_process(peak_over, run, commands(large, TURNS + 1))
    targets.at_most("peak memory of one process that runs all four", peak, 350, " MB")


def growth_under_quick_edits(store: Path) -> float:
    """As on the review page. The pauses vary, so that edits overtake the agents at every step."""
    workspace = Workspace(store)
    session = workspace.session(only_session(store).id)
    session.record(new_box(100))
    checking = timed(session.resume).wall
    before, overtaking = store_megabytes(store), 0
    for number in range(1, QUICK_EDITS + 1):
        overtaking += session.id in workspace.background.busy()
        session.record(new_box(100 + number))
        workspace.background.resume(session)
        time.sleep(checking * number / QUICK_EDITS)
    workspace.background.wait()
    if error := session.status().error:
        sys.exit(error)
    print(f"{overtaking} of {QUICK_EDITS} edits came while the agents worked")
    return store_megabytes(store) - before


def main(run: RunCommand, scale: float = 1) -> None:
    """`scale` shortens the videos and the tracks."""
    targets, frames, length = Targets(), round(FRAMES * scale), round(THEIR_LENGTH * scale)
    with scratch_folder() as folder:
        small, large = (imported(folder, TRACKS, n, n) for n in (frames // 10, frames))
        print(f"{TRACKS * frames:,} boxes against {TRACKS * frames // 10:,}; medians of {TURNS}")
        # It is too large to have its tracks checked unasked, and both sides must be alike.
        if not (session := only_session(large)).memory.coverage():
            session.apply(edits.Verify())
        compare_commands(run, small, large, targets)
        targets.at_most("growth by those edits", growth_under_quick_edits(large), 2, " MB")
        size = store_megabytes(imported(folder, MANY_TRACKS, length, frames))
        targets.at_most(f"the store of {MANY_TRACKS * length:,} boxes", size, 30, " MB")
    targets.finish()
