"""`make demo-check`: spoil the tracks of the demo clip, and show the errors being found.

The tracks are model-labelled: DETR's boxes on every fifth frame, with straight lines between.
"""

import json
import sys
from importlib.resources import files
from pathlib import Path as File

import numpy as np

from ...agents.evidence.tracks.findings import (
    AddTrack,
    Edit,
    RemoveBoxes,
    SetBoxes,
    SplitFrom,
    SwapFrom,
)
from ...agents.evidence.tracks.paths import Path
from ...formats import graph_file
from ...formats.files import write_whole
from ...memory.errors import ImpactCycleError
from ...memory.operations import Rollback
from ...memory.scene import SceneGraph
from ...workspace import Settings, Workspace, load_settings, short_id
from ..boxes.planting import Planted
from ..cases import Case
from .editing import edited, graph_of
from .planting import Mixup
from .supervising import supervise
from .trials import QUESTIONS_AN_ERROR, Clip, Error, Trial

NO_SIZE = SceneGraph(entities=())


def true_tracks() -> dict[str, Path]:
    tracks = {}
    for track in json.loads(files(__package__).joinpath("demo_tracks.json").read_bytes()):
        rows, frames = np.array(track["boxes"]), np.arange(track["start"], track["end"] + 1)
        boxes = Path("", "", rows[:, 0], rows[:, 1:]).boxes_at(frames).round(1)
        tracks[track["id"]] = Path(track["id"], track["label"], frames, boxes)
    return tracks


def spoilt(video: File) -> tuple[Trial, list[str]]:
    """With each of its errors in words."""
    true = true_tracks()
    second, stray = true["m1"].since(112), true["cyclist"].since(118).before(123)
    edits: list[Edit] = [
        SwapFrom("walker", "parked-bicycle", 200),
        RemoveBoxes("t1", 158, 164),
        SplitFrom("t1", 165),
        AddTrack(second.label, second.frames, second.boxes - 3),
        SetBoxes("cyclist", stray.frames, stray.boxes - np.tile([150, 0], 2)),
        RemoveBoxes("his-bicycle", 120, 127),
    ]
    errors: dict[str, Error] = {
        "the walker and the parked bicycle swap ids at frame 200": Mixup(
            "swap", ("walker", "parked-bicycle"), 200, 200
        ),
        "the traffic light is lost at frame 158, and comes back under a new id": Mixup(
            "ids_in_turn", ("t1",), 158, 165
        ),
        "the motorcycle has a second track from frame 112": Mixup("ids_at_once", ("m1",), 112, 136),
        "the cyclist's box jumps aside on frames 118 to 122": Planted(
            "jump", "cyclist", 118, 122, tuple(range(118, 123))
        ),
        "his bicycle has no box on frames 120 to 127": Planted(
            "hole", "his-bicycle", 120, 127, tuple(range(120, 128))
        ),
    }
    clip = Clip(Case(video, graph_of(true.values(), NO_SIZE), complete=False))
    graph, budget = (
        graph_of(edited(true.values(), edits), NO_SIZE),
        QUESTIONS_AN_ERROR * len(errors),
    )
    return Trial(clip, "planted", video.stem, graph, budget, tuple(errors.values())), list(errors)


def show(video: File, settings: Settings, workspace: Workspace) -> bool:
    """Whether every error was mended. The session is left with its questions open."""
    trial, errors = spoilt(video)
    print("Spoiling the clip's tracks:", *errors, sep="\n  ")
    write_whole(graph := workspace.folder / "demo-check.json", graph_file.write(trial.graph))
    print("\nChecking them. With the local models this takes a few minutes the first time.\n")
    session = workspace.create(video, graph=graph, settings=settings)
    checked = session.run().revision
    outcome = supervise(session, trial)
    print("The questions, answered from the unspoilt tracks:")
    for number, asked in enumerate(outcome.asked, 1):
        print(
            f"{number:3}. {asked.text} {asked.answer}"
            + ", which edits the tracks" * asked.changed_tracks
        )
    print()
    for error, (_, gone) in zip(errors, outcome.gone, strict=True):
        print(f"  {'mended' if gone else 'STILL THERE'}: {error}")
    print(f"\nIDF1 went from {outcome.before.idf1:.2f} to {outcome.curve[-1][1].idf1:.2f}.")
    if outcome.asked:
        session.apply(Rollback(revision=checked), supervisor="demo")
    print(f"The answers are taken back. To give them: impact-cycle review {short_id(session.id)}")
    return all(gone for _, gone in outcome.gone)


if __name__ == "__main__":
    try:
        sys.exit(not show(File(sys.argv[1]), load_settings(), Workspace()))
    except ImpactCycleError as error:
        sys.exit(f"error: {error}")
