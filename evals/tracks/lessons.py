"""Fits the identity check: python -m impact_cycle.evals.tracks.lessons DIR... > weights.toml"""

import sys
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from ...agents.common.toolkit import Video
from ...agents.evidence.tracks.watching import colours_of
from ...agents.evidence.tracks.weights import Weights
from ...backends.cache import DiskCache
from ...video.ingest import ingest
from ...video.working_copy import WorkingCopy
from ...workspace import Progress
from ..boxes import fitting as of_boxes
from ..boxes.watched import Watched
from ..cases import find_cases
from . import planting, trials
from .editing import paths_of
from .fitting import Lesson, as_toml, fit

FOLDS = 3
SEED = 1000
"""Not that of any evaluation."""
LOOK_ALIKES = ("drift", "jump", "loose", "tight", "hole", "late_start", "early_end", "outlives")
"""Errors of a box, which the check must learn not to take for errors of identity."""


def lessons_of(clip: trials.Clip, progress: Progress) -> list[Lesson]:
    """Errors can be planted without end, so each counts for less than a real one."""
    weighted = [
        (trials.clean(clip), 2.0),
        *((trial, 1.0) for trial in trials.given(clip)),
        *((trial, 0.25) for trial in trials.planted([clip], 8, SEED, planting.KINDS)),
        *((trial, 0.5) for trial in trials.planted([clip], 3, SEED, LOOK_ALIKES)),
    ]
    files = [(paths_of(trial.graph), weight) for trial, weight in weighted]
    with TemporaryDirectory() as folder:
        footage = ingest(clip.case.media, copy := Path(folder, "copy.mp4"))
        video = Video(WorkingCopy(copy, footage), DiskCache(Path(folder, "looks")), progress)
        every = [path for paths, _ in files for path in paths]
        colours = colours_of(video, every, 0, footage.frames)
    return [Lesson(paths, clip.truth, colours, footage, weight) for paths, weight in files if paths]


def examples_of(clip: trials.Clip, replies: DiskCache | None) -> list[of_boxes.Example]:
    with TemporaryDirectory() as folder:
        return list(of_boxes.video_examples(Watched.of(clip.case, Path(folder), replies)))


def held_out(
    clips: Sequence[trials.Clip], replies: DiskCache | None, progress: Progress
) -> dict[trials.Clip, Weights]:
    """For each clip, weights that were fitted without it. The clips are dealt out in turn.

    Given the detector's `replies`, the checks of boxes are fitted with it as well as without.
    """
    folds = [clips[first::FOLDS] for first in range(FOLDS)]
    lessons, examples = {}, {}
    for done, clip in enumerate(clips):
        progress("Gathering examples", done, len(clips))
        lessons[clip], examples[clip] = lessons_of(clip, progress), examples_of(clip, replies)
    found: dict[trials.Clip, Weights] = {}
    for done, fold in enumerate(folds):
        progress("Fitting without each video", done, FOLDS)
        others = [clip for clip in clips if clip not in fold]
        of_ids = fit([lesson for clip in others for lesson in lessons[clip]])
        both = {**of_ids, **of_boxes.fit(example for clip in others for example in examples[clip])}
        found |= dict.fromkeys(fold, both)
    return found


if __name__ == "__main__":
    cases = find_cases([Path(folder) for folder in sys.argv[1:]])
    every = [x for case in cases for x in lessons_of(trials.Clip(case), lambda *progress: None)]
    print(as_toml(fit(every)), end="")
