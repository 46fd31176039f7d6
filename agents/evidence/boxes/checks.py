"""All checks of boxes, on the whole video or on the frames that an edit touched."""

from collections.abc import Sequence
from itertools import chain

from ....memory.sampling import Span
from ..tracks.findings import Answered, Finding
from ..tracks.weights import Weights
from .gaps import gaps
from .left_out import left_out
from .misfits import misfits
from .overruns import overruns
from .ranking import as_findings, likely
from .scene import Scene
from .stills import left_out_of_still, misfits_in_still
from .suggestions import LONGEST
from .suspicions import Suspicion


def box_findings(
    scene: Scene,
    answered: Sequence[Answered] = (),
    within: Span | None = None,
    weights: Weights | None = None,
) -> list[Finding]:
    """Boxes that do not fit, or are too many. With `within`, those that touch these frames."""
    wrong = likely(wrong_boxes(scene, *_around(scene, within)), answered, weights)
    return as_findings(wrong, within)


def missing_findings(
    scene: Scene,
    answered: Sequence[Answered] = (),
    within: Span | None = None,
    weights: Weights | None = None,
) -> list[Finding]:
    """Pieces of tracks, and whole ones, that are left out."""
    around = _around(scene, within)
    wrong = likely(wrong_boxes(scene, *around), answered, weights)
    unexplained = (
        missing
        for missing in missing_boxes(scene, *around)
        if not any(_waits_for(missing, other) for other in wrong)
    )
    return as_findings(likely(unexplained, answered, weights), within)


def _waits_for(missing: Suspicion, wrong: Suspicion) -> bool:
    """An object whose box has strayed has none either, and a wrong last box leads nowhere."""
    if missing.check == "left_out":
        return wrong.suggests(missing.shown)
    touches = missing.span[0] <= wrong.span[1] + 1 and wrong.span[0] <= missing.span[1] + 1
    return missing.check == "extend" and missing.shown.entity == wrong.shown.entity and touches


def wrong_boxes(scene: Scene, start: int, end: int) -> list[Suspicion]:
    if scene.footage.frames == 1:
        return list(misfits_in_still(scene))
    return [
        suspicion
        for path in scene.during(start, end)
        for suspicion in scene.once(
            (path.id, start, end),
            chain(misfits(scene, path, start, end), overruns(scene, path, start, end)),
        )
    ]


def missing_boxes(scene: Scene, start: int, end: int) -> list[Suspicion]:
    if scene.footage.frames == 1:
        return list(left_out_of_still(scene))
    pieces = (piece for path in scene.during(start, end) for piece in gaps(scene, path, start, end))
    return scene.once((None, start, end), chain(pieces, left_out(scene, start, end)))


def _around(scene: Scene, within: Span | None) -> Span:
    """An error that reaches into these frames may begin before them."""
    start, end = within or (0, scene.footage.frames - 1)
    return start - scene.frames_in(LONGEST), end + scene.frames_in(LONGEST)
