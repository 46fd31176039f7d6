"""Which entity of a graph is which entity of the truth."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..memory.geometry import iou
from ..memory.lexicon import plain
from ..memory.scene import Entity

SAME_PLACE = 0.5


def matches_by_frame(
    found: Sequence[Entity], truth: Sequence[Entity]
) -> dict[str, list[str | None]]:
    """For each found entity, whom it covers on each of its frames. One to one on every frame."""
    covers: dict[str, list[str | None]] = {entity.id: [] for entity in found}
    for frame in sorted({seen.frame for entity in found for seen in entity.boxes}):
        ours = [(entity, box) for entity in found if (box := entity.box_at(frame))]
        theirs = [(entity, box) for entity in truth if (box := entity.box_at(frame))]
        # Of two detections of one object, the rightly named and then the surer one is the object.
        worth = np.array(
            [
                [
                    (iou(a, b) >= SAME_PLACE)
                    * (1 + 4 * (plain(x.label) == plain(y.label)) + (x.score or 0) + iou(a, b) / 10)
                    for y, b in theirs
                ]
                for x, a in ours
            ]
        )
        paired = dict(zip(*linear_sum_assignment(worth, maximize=True), strict=True))
        for row, (entity, _) in enumerate(ours):
            hit = row in paired and worth[row, paired[row]] > 0
            covers[entity.id].append(theirs[paired[row]][0].id if hit else None)
    return covers


def match_entities(found: Sequence[Entity], truth: Sequence[Entity]) -> dict[str, Entity]:
    """The truth's entity for each found one that has one. Without boxes, by label alone."""
    if not any(entity.boxes for entity in truth):
        left, matched = list(truth), {}
        for entity in found:
            if twin := next((t for t in left if plain(t.label) == plain(entity.label)), None):
                matched[entity.id] = left.pop(left.index(twin))
        return matched
    by_id = {entity.id: entity for entity in truth}
    usual = {
        key: Counter(seen).most_common(1) for key, seen in matches_by_frame(found, truth).items()
    }
    return {key: by_id[top[0][0]] for key, top in usual.items() if top and top[0][0]}


def identity_errors(found: Sequence[Entity], truth: Sequence[Entity]) -> tuple[int, int, int]:
    """Splits (one object, several entities), merges (the reverse), and the objects seen."""
    pairs = {(key, t) for key, seen in matches_by_frame(found, truth).items() for t in seen if t}
    ours, theirs = {key for key, _ in pairs}, {t for _, t in pairs}
    return len(pairs) - len(theirs), len(pairs) - len(ours), len(theirs)
