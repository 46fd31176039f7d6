"""A box that a person set is right: no doubt is about it, and no repair takes it away."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from ....memory.placed_by_people import boxes_set_by_people
from ....memory.state import Memory
from .findings import Finding, Outcome, RemoveBoxes, SetBoxes, SplitFrom


def sparing_placed_boxes(memory: Memory, found: Iterable[Finding]) -> Iterator[Finding]:
    placed = boxes_set_by_people(memory)
    for finding in found:
        if not (repair := finding.outcomes["no"].repair):
            yield finding
            continue
        (edit,) = repair
        assert isinstance(edit, SetBoxes | RemoveBoxes | SplitFrom)
        track = memory.entities[edit.entity]
        frames = [
            frame
            for frame, box in placed
            if finding.start <= frame <= finding.end and track.box_at(frame) == box
        ]
        if not frames:
            yield finding
        elif isinstance(edit, SetBoxes) and finding.sightings[0].frame not in frames:
            kept = ~np.isin(edit.frames, frames)
            rest = SetBoxes(edit.entity, edit.frames[kept], edit.boxes[kept])
            wrong = Outcome(finding.chance, (rest,))
            yield replace(finding, outcomes={**finding.outcomes, "no": wrong})
