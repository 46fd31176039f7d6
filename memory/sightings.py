"""The frames on which a claim can be looked at."""

from dataclasses import dataclass

from .claims import Claim
from .geometry import Box, area
from .state import Memory


@dataclass(frozen=True)
class Sighting:
    frame: int
    boxes: tuple[Box, ...]
    """One for each subject of the claim; none if a subject has no box."""


def sightings(memory: Memory, claim: Claim) -> list[Sighting]:
    """Never empty. The best first: keyframes before other frames, then larger boxes."""
    if claim.sightings:
        frames = list(dict.fromkeys(seen.frame for seen in claim.sightings))
        return [Sighting(f, tuple(s.box for s in claim.sightings if s.frame == f)) for f in frames]
    footage = memory.footage
    tracks = [memory.entities[key] for key in memory.subjects_of(claim)]
    start, end = memory.frames_of(claim)
    keyframes = footage.keyframes_between(start, end)
    middle = footage.nearest_sample((start + end) // 2)
    if not all(track.boxes for track in tracks):
        frames = sorted(keyframes or [middle], key=lambda frame: abs(frame - middle))
        return [Sighting(frame, ()) for frame in frames]
    found = [
        Sighting(seen.frame, tuple(box for box in boxes if box))
        for seen in tracks[0].boxes_between(start, end)
        if footage.nearest_sample(seen.frame) == seen.frame
        and all(boxes := [track.box_at(seen.frame) for track in tracks])
    ]
    if not found:
        inside = [seen.frame for track in tracks for seen in track.boxes_between(start, end)]
        frame = footage.nearest_sample(inside[len(inside) // 2]) if inside else middle
        return [Sighting(frame, tuple(track.box_near(frame) for track in tracks))]
    return sorted(found, key=lambda s: (not footage.is_keyframe(s.frame), -min(map(area, s.boxes))))
