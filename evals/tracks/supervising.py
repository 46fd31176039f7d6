"""One trial, end to end: a session is run, and the oracle answers its first question in turn."""

from collections.abc import Sequence

from ...agents.evidence.tracks.paths import Path
from ...agents.evidence.tracks.sweep import paths_in
from ...memory.questions import Question
from ...memory.record import Record
from ...workspace import Session
from . import oracle
from .editing import paths_of
from .metrics import Scores, scores
from .trials import Group, Trial

CURVE_STEPS = 6
LEFT_OUT_SHARE = 0.1
"""A true track counts as left out if the file has less than this share of its boxes."""


class Asked(Record):
    kind: str
    text: str
    answer: str | None
    changed_tracks: bool


class Outcome(Record):
    group: Group
    name: str
    session: str
    boxes: int
    queued: int
    """Open questions before any answer."""
    changed_unasked: bool
    asked: list[Asked]
    before: Scores
    curve: list[tuple[int, Scores]]
    """After how many questions. The first is with no person, and the last is the end."""
    gone: list[tuple[str, bool]]
    """Each planted error's kind."""
    left_out: dict[str, int | None]
    """For each true track that the file lacks, its place in the first queue."""


def supervise(session: Session, trial: Trial) -> Outcome:
    clip, given = trial.clip, paths_of(trial.graph)

    def tracks() -> list[Path]:
        return paths_in(session.memory, 0, session.memory.footage.frames)

    def measured(paths: Sequence[Path]) -> Scores:
        return scores(paths, clip.truth, clip.ignore)

    first_queue, start = session.questions(), tracks()
    before, now, asked, skipped = measured(given), start, list[Asked](), set[str]()
    curve = [(0, before if _same(given, start) else measured(start))]
    step = -(-(trial.questions or 0) // CURVE_STEPS) if trial.group == "given" else 0
    while len(asked) != trial.questions:
        if not (question := next((q for q in session.questions() if q.id not in skipped), None)):
            break
        answer = oracle.answer(question.kind, question.sightings, question.options, clip.truth, now)
        if answer is None:
            skipped.add(question.id)
        else:
            session.answer(question.id, answer, supervisor="oracle")
        earlier, now = now, tracks()
        changed = not _same(earlier, now)
        asked.append(
            Asked(kind=question.kind, text=question.text, answer=answer, changed_tracks=changed)
        )
        if step and len(asked) % step == 0:
            curve.append((len(asked), measured(now)))
    if curve[-1][0] != len(asked):
        curve.append((len(asked), measured(now)))
    result = session.graph()
    return Outcome(
        group=trial.group,
        name=trial.name,
        session=session.id,
        boxes=sum(len(path.frames) for path in given),
        queued=len(first_queue),
        changed_unasked=not _same(given, start),
        asked=asked,
        before=before,
        curve=curve,
        gone=[(error.kind, clip.is_gone(error, result)) for error in trial.errors],
        left_out={
            true.id: _place(true, first_queue, clip.truth)
            for true in clip.truth
            if trial.group == "given" and _is_left_out(true, given)
        },
    )


def _same(a: Sequence[Path], b: Sequence[Path]) -> bool:
    def content(paths: Sequence[Path]) -> set[tuple[str, str, bytes, bytes]]:
        return {(p.id, p.label, p.frames.tobytes(), p.boxes.tobytes()) for p in paths}

    return content(a) == content(b)


def _is_left_out(true: Path, given: Sequence[Path]) -> bool:
    boxes = zip(true.frames.tolist(), true.boxes, strict=True)
    boxed = sum(oracle.owner(given, frame, box) is not None for frame, box in boxes)
    return boxed < LEFT_OUT_SHARE * len(true.frames)


def _place(true: Path, queue: Sequence[Question], truth: Sequence[Path]) -> int | None:
    for place, question in enumerate(queue, 1):
        if question.kind == "missing":
            shown = question.sightings[0]
            if oracle.owner(truth, shown.frame, shown.box) is true:
                return place
    return None
