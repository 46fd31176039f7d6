"""How well one box becomes a track: each labelled object, followed from its first box alone."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from ..formats.files import write_whole
from ..memory.errors import InputError
from ..memory.geometry import iou
from ..memory.record import Json, Record
from ..memory.scene import Entity, FrameBox
from ..workspace import Progress, Session, Settings, Workspace
from .cases import Case, find_cases

RIGHT = 0.5


class Score(Record):
    frames: int
    """Those on which the object is labelled. One without a box counts as wrong."""
    right: int
    mean_iou: float
    beyond: int
    """Boxes on frames on which the object is not labelled."""


class Trial(Record):
    video: str
    entity: str
    label: str
    unmoved: Score
    """The first box, left where it is."""
    one_box: Score
    two_boxes: Score
    """The second is given only where a frame is wrong."""
    told: tuple[str, ...]


STAGES = "unmoved", "one_box", "two_boxes"


def evaluate_following(
    folders: Sequence[Path],
    output: Path,
    settings: Settings,
    cache: Path,
    progress: Progress,
    limit: int | None = None,
) -> Json:
    """Writes results.json into `output`, and gives what it holds."""
    cases = [case for case in find_cases(folders, limit) if _objects(case)]
    if not cases:
        raise InputError("no object in these folders has boxes on more than one frame")
    settings = Settings.checked(
        settings.to_json() | {"backend": "none", "method": {"check_tracks": False}}
    )
    trials: list[Trial] = []
    total = sum(len(_objects(case)) for case in cases)
    with TemporaryDirectory() as folder:
        (empty := Path(folder) / "empty.json").write_text('{"entities": []}')
        workspace = Workspace(Path(folder) / "store", cache=cache)
        for case in cases:
            session = workspace.create(case.media, graph=empty, settings=settings)
            session.run()
            for truth in _objects(case):
                progress("following objects", len(trials), total)
                trials.append(_trial(session, case, truth))
    results = {
        "stages": {stage: _summed([getattr(t, stage) for t in trials]) for stage in STAGES},
        "second_boxes": sum(len(trial.told) > 1 for trial in trials),
        "objects": [trial.to_json() for trial in trials],
    }
    write_whole(output / "results.json", json.dumps(results, indent=1).encode())
    return results


def _objects(case: Case) -> list[Entity]:
    return [entity for entity in case.truth.entities if len(entity.boxes) > 1]


def _trial(session: Session, case: Case, truth: Entity) -> Trial:
    first = truth.boxes[0]
    followed = session.follow(label=truth.label, new=True, frame=first.frame, box=first.box)
    told, one_box = [followed.text], session.memory.entities[followed.entity].boxes
    if second := _middle_of_longest_miss(truth, one_box):
        told.append(session.follow(followed.entity, frame=second.frame, box=second.box).text)
    unmoved = [FrameBox(frame=seen.frame, box=first.box) for seen in truth.boxes]
    return Trial(
        video=case.media.name,
        entity=truth.id,
        label=truth.label,
        unmoved=_score(truth, unmoved),
        one_box=_score(truth, one_box),
        two_boxes=_score(truth, session.memory.entities[followed.entity].boxes),
        told=tuple(told),
    )


def _overlaps(truth: Entity, boxes: Sequence[FrameBox]) -> list[float]:
    found = {seen.frame: seen.box for seen in boxes}
    return [iou(s.box, found[s.frame]) if s.frame in found else 0.0 for s in truth.boxes]


def _middle_of_longest_miss(truth: Entity, boxes: Sequence[FrameBox]) -> FrameBox | None:
    """Where a person who played the video would most likely step in."""
    length = longest = end = 0
    for at, overlap in enumerate(_overlaps(truth, boxes)):
        length = length + 1 if overlap < RIGHT else 0
        if length > longest:
            longest, end = length, at
    return truth.boxes[end - longest // 2] if longest else None


def _score(truth: Entity, boxes: Sequence[FrameBox]) -> Score:
    overlaps = _overlaps(truth, boxes)
    return Score(
        frames=len(overlaps),
        right=sum(overlap >= RIGHT for overlap in overlaps),
        mean_iou=round(fmean(overlaps), 3),
        beyond=len({seen.frame for seen in boxes} - {seen.frame for seen in truth.boxes}),
    )


def _summed(scores: Sequence[Score]) -> dict[str, float]:
    frames = sum(score.frames for score in scores)
    return {
        "frames": frames,
        "right": round(sum(score.right for score in scores) / frames, 3),
        "right_by_object": round(fmean(score.right / score.frames for score in scores), 3),
        "mean_iou": round(sum(score.mean_iou * score.frames for score in scores) / frames, 3),
        "boxes_beyond": sum(score.beyond for score in scores),
    }
