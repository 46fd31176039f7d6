"""Replies that came, but cannot be used: a few give a warning, and a broken model stops the run.

One blocked picture and a broken server look alike at first. So when most of what was asked has
failed, the model gets a control: something easy, about another keyframe.
"""

from collections.abc import Collection, Iterable, Sequence

from ..memory.errors import BackendError, listed
from ..prompts import prompt
from ..video.pictures import View
from .protocols import Detection, Probe

CONTROLS = 2


class UnusableDetections(BackendError):
    """A detector's reply about one picture, all or part of which cannot be used."""

    def __init__(self, cause: str, salvaged: Sequence[Detection] = (), refused: bool = False):
        super().__init__(cause)
        self.salvaged, self.refused = list(salvaged), refused


class WrongBoxScale(BackendError):
    """The detector's other boxes are wrong too, although they may look right."""


def control_frames(keyframes: Sequence[int], failed: Collection[int]) -> list[int]:
    """Far apart, since what a provider blocks may go on for a while."""
    others = [frame for frame in keyframes if frame not in failed]
    return list(dict.fromkeys([*others[:1], *others[-1:]]))


def control_probes(keyframes: Sequence[int], failed: Iterable[Probe]) -> list[Probe]:
    shown = {view.frame for probe in failed for view in probe.views}
    frames = control_frames(keyframes, shown) or control_frames(keyframes, ())
    probes = [Probe((View(frame),), prompt("audit"), ("a person",), "each") for frame in frames]
    return (probes * CONTROLS)[:CONTROLS]


def unusable_model(model: str, cause: str) -> BackendError:
    return BackendError(
        f"the replies of {model} cannot be used: {cause}. Mend that or choose another --model"
    )


def unusable_detector(detector: str, cause: object) -> BackendError:
    return BackendError(
        f"{detector} could not propose objects: {cause}. Mend that, or choose another --model or "
        "a local --detector"
    )


def _kind(cause: object) -> str:
    """What follows a colon quotes the reply, and would make every warning a new one."""
    return str(cause).partition(": ")[0]


def probe_warning(model: str, cause: str, asked_again: bool) -> str:
    if asked_again:
        return f"some replies of {model} could not be used, and were asked again: {_kind(cause)}"
    return f"{model} left some questions unanswered, so they give no evidence: {_kind(cause)}"


def search_warnings(detector: str, failed: dict[int, UnusableDetections]) -> list[str]:
    frames_by_cause: dict[tuple[str, str], list[int]] = {}
    for frame, error in failed.items():
        outcome = "objects may be missing" if error.salvaged else "no objects were proposed"
        frames_by_cause.setdefault((outcome, _kind(error)), []).append(frame)
    return [
        f"{outcome} on frame{'s' * (len(frames) > 1)} {listed(frames)}, since the reply of "
        f"{detector} could not be used: {cause}"
        for (outcome, cause), frames in frames_by_cause.items()
    ]
