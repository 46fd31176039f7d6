"""The outcomes of the trials as tables, and as one HTML file that needs nothing else."""

from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from statistics import mean

from jinja2 import Environment, StrictUndefined

from ...memory.record import Json, Record
from .metrics import Scores
from .supervising import Outcome
from .trials import KINDS, Group

Table = list[Sequence[str]]
"""The first row is the heading."""


class Results(Record):
    folders: list[str]
    settings: Json
    seed: int
    held_out: bool
    """Whether the checks were fitted without the video that they are scored on."""
    outcomes: list[Outcome]
    without: dict[str, list[Outcome]]
    """The planted errors again, by the verifier that was left out."""

    def of(self, group: Group) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.group == group]

    def tables(self) -> list[Table]:
        tables = [self._given(), self._left_out(), self._planted(), self._clean(), self._kinds()]
        return [table for table in tables if len(table) > 1]

    def figures(self) -> Json:
        return {"tables": self.tables(), **self.model_dump(mode="json")}

    def _given(self) -> Table:
        rows: Table = [
            ("given tracks", "asked", "IDF1", "HOTA", "switches", "gap closed", "of ids alone")
        ]
        shares = []
        for found in self.of("given"):
            a, b = found.before, found.curve[-1][1]
            if found.asked and a.perfect_idf1 > a.idf1:
                left = (b.perfect_idf1 - b.idf1) / (a.perfect_idf1 - a.idf1)
                shares.append((gap_closed(a, b), 1 - left))
                changes = f"{a.idf1:.3f} > {b.idf1:.3f}", f"{a.hota:.3f} > {b.hota:.3f}"
                counts = str(len(found.asked)), *changes, f"{a.switches} > {b.switches}"
                rows.append((found.name, *counts, *(f"{share:.0%}" for share in shares[-1])))
        means = (f"{mean(column):.0%}" for column in zip(*shares, strict=True))
        return rows + [("mean", "", "", "", "", *means)] * bool(shares)

    def _left_out(self) -> Table:
        heading: Table = [("tracks that a file lacks", "track", "place in the queue")]
        return heading + [
            (found.name, track, f"{place} of {found.queued}" if place else "not suggested")
            for found in self.of("given")
            for track, place in found.left_out.items()
        ]

    def _planted(self) -> Table:
        runs = [self.of("planted"), *self.without.values()]
        judged = [[error for found in run for error in found.gone] for run in runs]
        rows: Table = [("planted errors", "gone", *(f"without {role}" for role in self.without))]
        for kind in (*KINDS, "all"):
            columns = [[gone for k, gone in run if kind in (k, "all")] for run in judged]
            if columns[0]:
                rows.append((kind, *(f"{sum(column)} of {len(column)}" for column in columns)))
        return rows

    def _clean(self) -> Table:
        counts = {
            found.name: [found.boxes, max(found.queued, len(found.asked)), +found.changed_unasked]
            for found in self.of("clean")
        }
        counts["all"] = [sum(column) for column in zip(*counts.values(), strict=True)]
        return [("clean tracks", "boxes", "questions", "changed unasked")] + [
            (name, *map(str, row)) for name, row in counts.items()
        ]

    def _kinds(self) -> Table:
        asked = Counter((found.group, q.kind) for found in self.outcomes for q in found.asked)
        useful = Counter(
            (found.group, q.kind)
            for found in self.outcomes
            for q in found.asked
            if q.changed_tracks
        )
        heading: Table = [("questions on", "kind", "asked", "led to a change")]
        return heading + [
            (*key, str(count), str(useful[key])) for key, count in sorted(asked.items())
        ]


def gap_closed(before: Scores, after: Scores) -> float:
    """Of the way to what the given boxes would score with perfect ids. New boxes can pass it."""
    return (after.idf1 - before.idf1) / (before.perfect_idf1 - before.idf1)


def report(results: Results) -> str:
    page = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined).from_string(page)
    return template.render(results=results)
