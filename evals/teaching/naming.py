"""No track has a name, and a person names three of each class. Are the rest named right?"""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from random import Random
from statistics import fmean, pstdev

from ...memory.claims import UNKNOWN_LABEL
from ...video.pictures import crop, to_jpeg
from ...workspace import edits
from .data_set import Filled, Track, nonsense
from .swaps import SUPERVISOR

Names = Mapping[Track, str | None]


def draw_examples(
    classes: Mapping[str, Sequence[Track]], count: int, random: Random
) -> list[Track]:
    """Each of a class from another case."""
    return [
        random.choice([track for track in own if track[0] == case])
        for own in classes.values()
        for case in random.sample(sorted({at for at, _ in own}), count)
    ]


def held_apart(truth: Mapping[Track, str], examples: Sequence[Track]) -> list[Track]:
    """Not those beside an example of their class: one cup of a set names the others too easily."""
    beside = {(track[0], truth[track]) for track in examples}
    return [track for track, label in truth.items() if (track[0], label) not in beside]


def measure(
    fill: Callable[[Mapping[Track, str]], Filled],
    truth: Mapping[Track, str],
    classes: Mapping[str, Sequence[Track]],
    draws: Sequence[Sequence[Track]],
    folder: Path,
    embedder: str | None,
) -> dict[str, float]:
    """Each draw is undone once its suggestions are read. Then the first is given as a folder."""
    filled = fill(dict.fromkeys(truth, UNKNOWN_LABEL))
    workspace, scores = filled.workspace, []
    workspace.teach(embedder=embedder)
    for examples in draws:
        for track in examples:
            session = workspace.session(filled.sessions[track[0]])
            claim, name = session.memory.claim_of("label", track[1]), nonsense(truth[track])
            edit = edits.Rewrite(claim=claim.id, value=name, new=True)
            session.record(edit, supervisor=SUPERVISOR)
        scores.append(_score(_suggested(filled, truth), truth, classes, examples))
        for track in examples:
            workspace.session(filled.sessions[track[0]]).record(edits.Undo())
    _save_crops(filled, truth, draws[0], folder)
    workspace.teach(folder, supervisor=SUPERVISOR)
    claims = {
        track: workspace.session(filled.sessions[track[0]]).memory.claim_of("label", track[1])
        for track in truth
    }
    written = {t: None if c.value == UNKNOWN_LABEL else c.value for t, c in claims.items()}
    from_folder = _score(written, truth, classes, draws[0])
    right = [score["named right"] for score in scores]
    return {
        "classes": len(classes),
        **{name: fmean(score[name] for score in scores) for name in scores[0]},
        "spread of named right between draws": pstdev(right),
        "named right, first draw": right[0],
        **{f"{name}, first draw as a folder": share for name, share in from_folder.items()},
    }


def _suggested(filled: Filled, truth: Mapping[Track, str]) -> Names:
    opinions = filled.workspace.teaching.learnt(fresh=True).opinions(map(filled.key, truth))
    return {track: opinions[filled.key(track)].rival for track in truth}


def _score(
    names: Names,
    truth: Mapping[Track, str],
    classes: Mapping[str, Sequence[Track]],
    examples: Sequence[Track],
) -> dict[str, float]:
    """Averaged over classes. A track that is left without a name is not named right."""
    asked = held_apart(truth, examples)
    members = [[track for track in asked if truth[track] == label] for label in classes]
    strangers = [track for track in asked if truth[track] not in classes]
    return {
        "named right": fmean(fmean(names[t] == nonsense(truth[t]) for t in own) for own in members),
        "left unnamed": fmean(fmean(names[t] is None for t in own) for own in members),
        "strangers left unnamed": fmean([names[t] is None for t in strangers] or [1]),
    }


def _save_crops(
    filled: Filled, truth: Mapping[Track, str], examples: Sequence[Track], folder: Path
) -> None:
    """Cut at the box, as labelling tools save them."""
    for number, track in enumerate(examples):
        session = filled.workspace.session(filled.sessions[track[0]])
        boxes = session.memory.entities[track[1]].boxes
        seen = boxes[len(boxes) // 2]
        (own := folder / nonsense(truth[track])).mkdir(parents=True, exist_ok=True)
        picture = crop(session.working_copy().frame(seen.frame), seen.box)
        (own / f"{number}.jpg").write_bytes(to_jpeg(picture))
