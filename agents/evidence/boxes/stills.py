"""Sloppy and left-out boxes on a single picture, where the detector is the only witness."""

from collections.abc import Iterator

import numpy as np
from scipy.special import logit

from ....memory import lexicon
from ..tracks.findings import AddTrack, SetBoxes
from ..tracks.paths import Floats, areas, ious, shared_areas
from .misfits import REASONS, sort_of_misfit
from .scene import SAME_PLACE, Scene
from .suggestions import MISFIT
from .suspicions import Suspicion, damped, sighted

RELATED = 0.1
"""The IoU from which a box may be a sloppy one of a detected object."""
FIRM = 0.9
_FRAME = np.array([0])


class _Still:
    def __init__(self, scene: Scene) -> None:
        self.paths, self.sight = scene.paths, scene.witnesses.sights[0]
        self.boxes = np.array([path.boxes[0] for path in self.paths]).reshape(-1, 4)
        self.meant = [scene.witnesses.meanings.get(word, ()) for word in self.sight.words]
        self.overlap = ious(self.boxes[:, None], self.sight.boxes[None])
        named = [[path.label in labels for labels in self.meant] for path in self.paths]
        self.named = np.array(named, bool).reshape(self.overlap.shape)
        self._area = scene.footage.width * scene.footage.height

    def sureness(self, found: int) -> float:
        return float(logit(min(self.sight.scores[found], 0.999))) / 3

    def size(self, box: Floats) -> float:
        """0 for all but small objects, on which the detector and people differ most."""
        return min(float(np.log(max(float(areas(box)), 1) / self._area / 0.01)), 0) / 2

    def suggestion_for(self, given: int) -> int | None:
        """The detection of its kind that it is nearest to, unless another box is nearer."""
        mine = self.overlap[given] * self.named[given]
        others = np.delete(self.overlap, given, axis=0).max(axis=0, initial=0)
        worth = mine * (mine >= RELATED) * (others < np.maximum(mine, SAME_PLACE))
        return int((worth * self.sight.scores**2).argmax()) if worth.any() else None


def misfits_in_still(scene: Scene) -> Iterator[Suspicion]:
    if not scene.witnesses.sights:
        return
    still = _Still(scene)
    for given, path in enumerate(still.paths):
        found = still.suggestion_for(given)
        if found is None or (fit := still.overlap[given, found]) >= MISFIT + 0.1:
            continue
        box, suggested = still.boxes[given], scene.clipped(still.sight.boxes[found])
        rivals = np.delete(still.overlap[given] * still.sight.scores, found)
        signals = {
            "far_off": min(MISFIT + 0.1 - float(fit), 0.25) / 0.25,
            "related": min(float(fit) - 0.3, 0) / 0.2,
            "sure": still.sureness(found),
            "large": still.size(suggested),
            "nothing_else_fits": -float(rivals.max(initial=0)),
            "nobody_else_s": -float(np.delete(still.overlap[:, found], given).max(initial=0)),
        }
        check = sort_of_misfit(box, suggested, "jump")
        reason = "the box is beside its object" if check == "jump" else REASONS[check]
        repair = SetBoxes(path.id, _FRAME, suggested[None].round(1))
        yield Suspicion(check, "still_misfit", signals, sighted(path.id, 0, box), repair, 1, reason)


def left_out_of_still(scene: Scene) -> Iterator[Suspicion]:
    if not scene.witnesses.sights or not scene.paths:
        return
    still = _Still(scene)
    sight, labelled = still.sight, {path.label for path in still.paths}
    taken = {still.suggestion_for(given) for given in range(len(still.paths))}
    nearest = still.overlap.max(axis=0)
    free = [at for at, meant in enumerate(still.meant) if meant and nearest[at] < SAME_PLACE]
    strange = {at for at in free if labelled.isdisjoint(still.meant[at])}
    # One picture shows few of a file's kinds. But where several are passed over, that is a habit.
    selective = len({sight.words[at] for at in strange if sight.scores[at] >= FIRM}) > 2
    for found in free:
        if selective and found in strange:
            continue
        box, meant = scene.clipped(sight.boxes[found]), still.meant[found]
        label = next((label for label in meant if label in labelled), meant[0])
        alike = still.boxes[still.named[:, found]]
        inside = shared_areas(alike, box) / np.minimum(areas(alike), areas(box)).clip(1)
        more = sum(sight.words[at] == sight.words[found] for at in free) - 1
        signals = {
            "sure": still.sureness(found),
            "large": still.size(box),
            "apart": -float(inside.max(initial=0)),
            "nobody_s": -float(found in taken),
            "no_other_box": -float(nearest[found]),
            "no_crowd": -damped(more),
            "labelled_kind": float(found not in strange),
        }
        thing = lexicon.with_article(sight.words[found])
        reason = f"the detector sees {thing} that has no box: {sight.scores[found]:.0%}"
        repair = AddTrack(label, _FRAME, box[None].round(1))
        yield Suspicion(
            "left_out", "still_left_out", signals, sighted(None, 0, box), repair, 1, reason
        )
