"""The detector's word on a whole track: is something there, and what is it?"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ....backends.protocols import Detection
from ....memory.geometry import rounded
from ..tracks.paths import Path
from .habits import spread
from .scene import HIDDEN, Scene, box_on

FRAMES_HEARD = 40
BETTER_PART = 75
"""The percentile of the frames' scores that counts. An object is there even if its box strays
for a while, and a phantom is none for crossing an object once."""


@dataclass(frozen=True)
class Verdict:
    frame: int
    """Where the box fits best, or else is in plainest view: the frame for a question to show."""
    found: list[Detection]
    """One for each word that the detector used, the surest first. Empty if it found nothing."""
    frames_heard: int
    """Those on which the box is found, or is in plain view. With none, nothing has been said."""
    frames_found: int


def along(scene: Scene, path: Path) -> Verdict | None:
    """None if no frame of the track was watched."""
    frames = spread(scene.watched_on(path, path.start, path.end), FRAMES_HEARD)
    if not frames or not scene.witnesses.sights:
        return None
    scores: dict[int, float] = {}
    votes: dict[str, float] = defaultdict(float)
    clarity = {}
    for frame in frames:
        moment = scene.at(frame)
        cover = moment.cover(box_on(path, frame), path)
        for own in np.flatnonzero(moment.owners == moment.paths.index(path)):
            scores[frame] = float(moment.sight.scores[own])
            votes[moment.sight.words[own]] += scores[frame]
        if cover < HIDDEN:
            scores.setdefault(frame, 0.0)
        clarity[frame] = moment.fit_of(path) * scores.get(frame, 0) - cover / 4
    best = max(frames, key=clarity.__getitem__)
    sureness = float(np.percentile(list(scores.values()) or [0], BETTER_PART))
    box, most = rounded(box_on(path, best)), max(votes.values(), default=0)
    found = [
        Detection(label=word, score=round(sureness * (vote / most) ** 2, 4), box=box)
        for word, vote in sorted(votes.items(), key=lambda item: -item[1])
    ]
    hits = sum(score > 0 for score in scores.values())
    return Verdict(best, found if sureness else [], len(scores), hits)
