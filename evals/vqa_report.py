"""`eval --vqa`: the same questions with no graph, and with four graphs of the video."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from ..formats.files import write_whole
from ..formats.ontology_file import closest_built_in
from ..memory.claims import PRESENT
from ..memory.errors import InputError
from ..memory.record import Record
from ..memory.scene import ClaimSummary
from ..workspace import Progress, Settings, check_usable, in_force
from .cases import Case, find_cases
from .metrics import Estimate, estimate_ratio
from .runs import Bench, Run
from .supervisors import supervise
from .vqa import Choice, Mark, choices_in, with_graph, with_initial_graph, without_graph
from .vqa_oracle import JUDGED, Oracle

COLUMNS = ("no graph", "initial", "verified", "corrected", "true graph")

Marks = dict[str, list[Mark]]
"""By column, one for each question of a video."""


class VqaResults(Record):
    videos: dict[str, dict[str, Estimate]]
    """Wilson's intervals, over a video's questions."""
    pooled: dict[str, Estimate]
    gain: dict[str, Estimate]
    """Over no graph. These two have intervals from resampling the videos."""
    mean_of_videos: dict[str, float]
    answered_by: dict[str, dict[str, tuple[int, int]]]
    """By column and source, how many were right and how many there were."""
    claims: int
    asked: int
    decided: int
    """Of the claims that the oracle was asked, those on which the labels speak."""

    def table(self) -> list[list[str]]:
        def cells(row: dict[str, Estimate], sign: str = "") -> list[str]:
            found = (row.get(column) for column in COLUMNS)
            return [
                f"{e.value:{sign}.2f} ({e.low:.2f} to {e.high:.2f})" if e else "" for e in found
            ]

        rows = {**self.videos, "all": self.pooled}
        return [
            ["video", "questions", *COLUMNS],
            *([name, str(row[COLUMNS[0]].n), *cells(row)] for name, row in rows.items()),
            ["gain", "", *cells(self.gain, "+")],
            ["mean of videos", "", *(f"{self.mean_of_videos[c]:.2f}" for c in COLUMNS)],
        ]


def evaluate_vqa(
    folders: Sequence[Path],
    output: Path,
    settings: Settings,
    cache: Path,
    progress: Progress,
    *,
    ask_share: float,
    limit: int | None = None,
) -> VqaResults:
    """Writes results.json into `output`. Run again, it goes on where it stopped."""
    if settings.backend == "none":
        raise InputError("--vqa compares with a model that sees no graph, so it needs a backend")
    check_usable(settings := in_force(settings))
    bench, cases = (
        Bench(output, cache, progress),
        [c for c in find_cases(folders, limit) if c.queries],
    )
    runs: dict[str, tuple[Run, list[Choice]]] = {}
    marks: dict[str, Marks] = {}
    for done, case in enumerate(cases):
        progress("Videos", done, len(cases))
        own = _settings_for(case, settings)
        run = _built(bench, case, own)
        if not (choices := choices_in(case, run.verified.ontology)):
            continue
        name = f"{case.media.parent.name}/{case.media.stem}"
        runs[name] = run, choices
        marks[name] = {
            "no graph": without_graph(run.session, choices),
            "initial": with_initial_graph(run, choices),
            "verified": with_graph(run.session, choices),
            "true graph": with_graph(_true(bench, case, own).session, choices),
        }
    if not runs:
        raise InputError(
            'no graph file has a question in "qa" with options, or a label for an answer'
        )
    claims = sum(c.type in JUDGED for run, _ in runs.values() for c in run.verified.claims.values())
    sessions = [(run.session, Oracle.after(run)) for run, _ in runs.values()]
    asked, decided = sum(supervise(sessions, "oracle", int(ask_share * claims), 0, JUDGED)), 0
    for name, (run, choices) in runs.items():
        marks[name]["corrected"] = with_graph(run.session, choices)
        decided += sum(claim.locked for claim in run.session.memory.claims.values())
    results = _summary(marks, claims=claims, asked=asked, decided=decided)
    write_whole(output / "results.json", json.dumps(results.to_json(), indent=1).encode())
    return results


def _settings_for(case: Case, settings: Settings) -> Settings:
    """A graph brings its ontology along, and a raw video needs to be told the truth's."""
    if case.has_boxes:
        return settings
    closest = closest_built_in([entity.label for entity in case.truth.entities])
    return settings.model_copy(update={"ontology": settings.ontology or closest})


def _built(bench: Bench, case: Case, settings: Settings) -> Run:
    """From the raw video, or from the labelled tracks where there are any."""
    if not case.has_boxes:
        return bench.run_one(case, None, settings)
    tracks = case.truth.model_copy(update={"relations": (), "claims": ()})
    return bench.run_one(case, tracks, settings.model_copy(update={"extend": True}))


def _true(bench: Bench, case: Case, settings: Settings) -> Run:
    """The labels, every claim accepted. Its session has a model only to answer with."""
    truth = case.truth
    said: list[tuple[str, str, str | None, str]]
    said = [("rel", r.id, None, r.predicate) for r in truth.relations]
    for e in truth.entities:
        said += [("exist", e.id, None, PRESENT), ("label", e.id, None, e.label)]
        said += [("attr", e.id, a.name, a.value) for a in e.attributes]
    settled = {"status": "accepted", "belief": 1.0, "locked": True}
    claims = [
        ClaimSummary(id=f"c{n}", type=type_, about=about, name=name, value=value).model_copy(
            update=settled
        )
        for n, (type_, about, name, value) in enumerate(said, 1)
    ]
    method = settings.method.model_copy(update={"check_tracks": False})
    graph = truth.model_copy(update={"claims": tuple(claims)})
    return bench.run_one(case, graph, settings.model_copy(update={"method": method}))


def _summary(marks: dict[str, Marks], **counts: int) -> VqaResults:
    sizes = np.array([len(own[COLUMNS[0]]) for own in marks.values()])
    right = {c: np.array([sum(m.right for m in own[c]) for own in marks.values()]) for c in COLUMNS}
    sources = {}
    for column in COLUMNS:
        every = [mark for own in marks.values() for mark in own[column]]
        hits = Counter(mark.source for mark in every if mark.right)
        sources[column] = {s: (hits[s], n) for s, n in Counter(m.source for m in every).items()}
    return VqaResults.model_validate(
        {
            "videos": {
                name: {c: _wilson(int(right[c][at]), int(sizes[at])) for c in COLUMNS}
                for at, name in enumerate(marks)
            },
            "pooled": {c: estimate_ratio(right[c], sizes) for c in COLUMNS},
            "gain": {c: estimate_ratio(right[c] - right[COLUMNS[0]], sizes) for c in COLUMNS[1:]},
            "mean_of_videos": {c: round(float(np.mean(right[c] / sizes)), 4) for c in COLUMNS},
            "answered_by": sources,
            **counts,
        }
    )


def _wilson(right: int, n: int) -> Estimate:
    low, high = binomtest(right, n).proportion_ci(method="wilson")
    return Estimate(value=round(right / n, 4), low=round(low, 4), high=round(high, 4), n=n)
