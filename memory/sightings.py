"""The frames on which a claim can be looked at."""

from dataclasses import dataclass

import numpy as np

from .claims import Claim
from .geometry import Box
from .state import Memory


@dataclass(frozen=True)
class Sighting:
    frame: int
    boxes: tuple[Box, ...]
    """One for each subject of the claim; none if a subject has no box."""


def sightings(memory: Memory, claim: Claim, most: int | None = None) -> list[Sighting]:
    """Never empty. The best first: keyframes before other frames, then larger boxes."""
    if claim.sightings:
        frames = list(dict.fromkeys(seen.frame for seen in claim.sightings))[:most]
        return [Sighting(f, tuple(s.box for s in claim.sightings if s.frame == f)) for f in frames]
    footage = memory.footage
    tracks = [memory.entities[key] for key in memory.subjects_of(claim)]
    start, end = memory.frames_of(claim)
    keyframes = footage.keyframes_between(start, end)
    middle = footage.nearest_sample((start + end) // 2)
    if not all(track.boxes for track in tracks):
        frames = sorted(keyframes or [middle], key=lambda frame: abs(frame - middle))
        return [Sighting(frame, ()) for frame in frames[:most]]
    parts = [track.boxes_between(start, end) for track in tracks]
    shared = np.array(footage.samples_between(start, end), np.int64)
    for part in parts:
        shared = np.intersect1d(shared, part.frames)
    if not len(shared):
        inside = np.concatenate([part.frames for part in parts])
        frame = footage.nearest_sample(int(inside[len(inside) // 2])) if len(inside) else middle
        return [Sighting(frame, tuple(track.box_near(frame) for track in tracks))]
    boxes = np.stack([part.corners[np.searchsorted(part.frames, shared)] for part in parts], 1)
    smallest = (boxes[..., 2:] - boxes[..., :2]).prod(axis=2).min(axis=1)
    order = np.lexsort((-smallest, ~np.isin(shared, keyframes)))[:most]
    return [Sighting(int(shared[at]), tuple(map(tuple, boxes[at].tolist()))) for at in order]


def shown_sighting(memory: Memory, claim: Claim) -> Sighting:
    """What a person is shown. The arbiter notes its frame, so that no whole track is read."""
    if (frame := claim.shown_on) is not None and not claim.sightings:
        start, end = memory.frames_of(claim)
        boxes = [memory.entities[key].box_at(frame) for key in memory.subjects_of(claim)]
        if all(boxes) and start <= frame <= end:
            return Sighting(frame, tuple(filter(None, boxes)))
    return sightings(memory, claim, most=1)[0]
