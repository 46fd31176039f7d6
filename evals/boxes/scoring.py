"""The checks of boxes alone against an oracle, without a session: quick enough to leave each
video out of the fit in turn."""

from collections.abc import Iterator, Sequence

from numpy.random import Generator

from ...agents.evidence.boxes.checks import box_findings, missing_findings
from ...agents.evidence.tracks.findings import Answered, Finding
from ...agents.evidence.tracks.paths import Path
from ...agents.evidence.tracks.weights import Weights
from ..tracks.editing import edited, graph_of, paths_of
from ..tracks.oracle import answer
from .planting import OF_BOXES, Planted, gone, plant_each
from .watched import Watched

QUESTIONS_AN_ERROR = 3


def queue(
    case: Watched, paths: Sequence[Path], answered: Sequence[Answered], weights: Weights | None
) -> list[Finding]:
    scene = case.scene(paths)
    found = [
        f
        for check in (box_findings, missing_findings)
        for f in check(scene, answered, None, weights)
    ]
    return sorted(found, key=lambda finding: -finding.priority)


def reviewed(
    case: Watched, paths: list[Path], questions: int, weights: Weights | None
) -> tuple[list[Path], list[Answered]]:
    """The tracks after at most so many questions, and the answers given."""
    truth = paths_of(case.truth)
    answered: list[Answered] = []
    while len(answered) < questions and (found := queue(case, paths, answered, weights)):
        f = found[0]
        said = str(answer(f.kind, f.sightings, (), truth, paths))
        repair = f.outcomes[said].repair
        answered.append(
            Answered(f.kind, f.check, f.start, f.end, f.sightings, f.chance, said, bool(repair))
        )
        paths = edited(paths, repair)
    return paths, answered


def planted_and_gone(
    case: Watched, rng: Generator, weights: Weights | None
) -> Iterator[tuple[Planted, bool]]:
    """One error of each kind that the video has a place for."""
    for graph, errors in plant_each(case.truth, OF_BOXES, rng, case.footage.rate):
        paths, _ = reviewed(case, paths_of(graph), QUESTIONS_AN_ERROR * len(errors), weights)
        result = graph_of(paths, case.truth)
        yield from ((error, gone(error, case.truth, result)) for error in errors)
