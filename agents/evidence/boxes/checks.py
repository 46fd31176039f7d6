"""All checks of boxes, on the whole video or on the frames that an edit touched."""

from collections.abc import Iterator, Sequence
from weakref import WeakKeyDictionary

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

_wrong: WeakKeyDictionary[Scene, dict[Span, list[Suspicion]]] = WeakKeyDictionary()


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
    """Remembered, since both verifiers need them."""
    if scene.footage.frames == 1:
        return list(misfits_in_still(scene))
    known = _wrong.setdefault(scene, {})
    if (start, end) not in known:
        known[start, end] = [
            suspicion
            for path in scene.during(start, end)
            for check in (misfits, overruns)
            for suspicion in check(scene, path, start, end)
        ]
    return known[start, end]


def missing_boxes(scene: Scene, start: int, end: int) -> Iterator[Suspicion]:
    if scene.footage.frames == 1:
        yield from left_out_of_still(scene)
        return
    for path in scene.during(start, end):
        yield from gaps(scene, path, start, end)
    yield from left_out(scene, start, end)


def _around(scene: Scene, within: Span | None) -> Span:
    """An error that reaches into these frames may begin before them."""
    start, end = within or (0, scene.footage.frames - 1)
    return start - scene.frames_in(LONGEST), end + scene.frames_in(LONGEST)
