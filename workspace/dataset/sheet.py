"""The report in words and tables, as the page, the terminal and the file all show it."""

from collections.abc import Iterator

from ...graph_flow.edit_operations import supervisor_name
from ...memory.lexicon import spoken
from ...memory.money import in_dollars
from ...memory.record import Record
from .report import Report, Tally
from .selection import Selection
from .spot_check import DataSetCheck

KINDS = {"exist": "existence", "attr": "attribute", "rel": "relation"}
AGENTS = {"arbitration": "the arbiter", "memory_constructor": "the imported file"}
COUNTED = {
    "Claims": None,
    "Questions": "open",
    "Unverified": "unverified",
    "Corrected": "corrected",
    "Rejected": "rejected",
    "Added": "added",
}
DECIDED = {name.title(): name for name in ("accepted", "corrected", "rejected", "added")}
PARTS = "drawn", "answered", "wrong", "open"
BEYOND_THE_CHECK = "It says nothing of boxes, of ids along a track, or of what is missing."


class Cell(Record):
    text: str
    claims: Selection | None = None
    """Those that the figure counts."""


class Figure(Cell):
    name: str


class Table(Record):
    name: str
    title: str
    note: str
    """How to read it, or why it is empty."""
    headings: tuple[str, ...]
    words: int = 1
    """So many columns are words, and the rest are numbers."""
    rows: tuple[tuple[Cell, ...], ...]


class Sheet(Record):
    figures: tuple[Figure, ...]
    tables: tuple[Table, ...]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def decider_name(actor: str) -> str:
    return AGENTS.get(actor) or actor.removeprefix("human:")


def actor_named(name: str) -> str:
    """The inverse, for a name as a person types it."""
    agents = {words.removeprefix("the "): actor for actor, words in AGENTS.items()}
    return agents.get(name.strip().removeprefix("the "), supervisor_name(name))


def _count(count: int, **claims: object) -> Cell:
    return Cell(text=f"{count:,}", claims=Selection.model_validate(claims) if count else None)


def _expected(errors: float, **claims: object) -> Cell:
    return Cell(
        text=f"{errors:,.1f}", claims=Selection.model_validate(claims | {"state": "doubtful"})
    )


def _states(tally: Tally, columns: dict[str, str] | dict[str, str | None], **of: str) -> list[Cell]:
    states = {str(state): count for state, count in tally.states.items()}
    return [
        _count(states.get(state, 0) if state else tally.claims, state=state, **of)
        for state in columns.values()
    ]


def sheet_of(report: Report) -> Sheet:
    return Sheet(figures=tuple(_figures(report)), tables=tuple(_tables(report)))


def _figures(report: Report) -> Iterator[Figure]:
    total, check = report.total, report.spot_check
    last = report.progress[-1] if report.progress else None
    cells = {
        f"claims in {counted(report.videos, 'video')}": _count(total.claims),
        "errors expected": _expected(total.expected_errors),
        "errors found": _count(total.found, state="found"),
        "open questions": _count(total.states.get("open", 0), state="open"),
        "decisions by people": _count(last.decisions, until=last.time) if last else _count(0),
    }
    if check and check.upper_bound is not None:
        bound = Cell(text=f"≤ {check.upper_bound:.1%}", claims=Selection(sample="answered"))
        cells["wrong, by the spot check"] = bound
    if report.cost is not None:
        unpriced = f", and {counted(report.unpriced_requests, 'request')} of unknown price"
        cells["spent" + unpriced * bool(report.unpriced_requests)] = Cell(
            text=in_dollars(report.cost)
        )
    return (Figure(name=name, **dict(cell)) for name, cell in cells.items())


def _tables(report: Report) -> Iterator[Table]:
    yield Table(
        name="videos",
        title="Videos, by errors expected",
        note="Errors expected add up each standing claim's chance of being wrong. They are only "
        "as good as the calibration.",
        headings=("Video", "Claims", "Questions", "Errors found", "Errors expected"),
        rows=tuple(
            (
                Cell(text=video.video, claims=Selection(session=video.session)),
                _count(video.claims, session=video.session),
                _count(video.open, session=video.session, state="open"),
                _count(video.found, session=video.session, state="found"),
                _expected(video.expected_errors, session=video.session),
            )
            for video in report.worst
        ),
    )
    kinds = [(KINDS.get(tally.name, spoken(tally.name)), tally) for tally in report.kinds]
    yield _errors_by("kind", "kind", kinds, "Added claims are what a person found missing.")
    note = "A claim counts for the class of its subject, and a label for the class it was given."
    yield _errors_by("class", "label", [(t.name or "no object", t) for t in report.classes], note)
    yield _confusions(report)
    yield Table(
        name="deciders",
        title="Who decided what",
        note="Only decisions that stand." if report.deciders else "Nothing has been decided yet.",
        headings=("Who", *DECIDED),
        rows=tuple(
            (
                Cell(text=decider_name(tally.name), claims=Selection(decider=tally.name)),
                *_states(tally, DECIDED, decider=tally.name),
            )
            for tally in report.deciders
        ),
    )
    yield _progress(report)
    yield _spot_check(report.spot_check)
    yield Table(
        name="unchecked",
        title="What was not checked",
        note="Errors here may be in no figure above."
        if report.unchecked
        else "Every check has run.",
        headings=("How many", "Why"),
        words=2,
        rows=tuple(
            (Cell(text=counted(gap.count, gap.of), claims=gap.claims), Cell(text=gap.why))
            for gap in report.unchecked
        ),
    )


def _errors_by(word: str, field: str, tallies: list[tuple[str, Tally]], note: str) -> Table:
    return Table(
        name=word,
        title=f"Errors by {word}",
        note=note,
        headings=(word.title(), *COUNTED, "Errors expected"),
        rows=tuple(
            (
                Cell(text=name, claims=Selection.model_validate({field: tally.name})),
                *_states(tally, COUNTED, **{field: tally.name}),
                _expected(tally.expected_errors, **{field: tally.name}),
            )
            for name, tally in tallies
        ),
    )


def _confusions(report: Report) -> Table:
    suspected = "Suspected claims still have the given value, and their evidence prefers the other."
    return Table(
        name="confusions",
        title="Confusions",
        note=suspected if report.confusions else "No value has been corrected or is suspected yet.",
        headings=("Kind", "Given as", "But is", "Corrected", "Suspected"),
        words=3,
        rows=tuple(
            (
                *(Cell(text=text) for text in (KINDS.get(c.kind, c.kind), c.given, c.actual)),
                _count(c.corrected, kind=c.kind, given=c.given, value=c.actual, state="corrected"),
                _count(c.suspected, kind=c.kind, value=c.given, rival=c.actual),
            )
            for c in report.confusions
        ),
    )


def _progress(report: Report) -> Table:
    note = (
        "Errors expected at an earlier point are today's, plus the doubt that the agents had about "
        "each claim that was decided since. When decisions stop finding errors, spot-check."
    )
    return Table(
        name="progress",
        title="Quality against questions",
        note=note if report.progress else "No person has decided a claim yet.",
        headings=("Decisions", "Errors found", "Errors expected"),
        words=0,
        rows=tuple(
            (
                _count(point.decisions, until=point.time),
                _count(point.found, until=point.time, state="overruled"),
                Cell(text=f"{point.expected_errors:,.1f}"),
            )
            for point in report.progress
        ),
    )


def check_in_words(check: DataSetCheck | None) -> str:
    if check is None:
        return "None has been made, so the errors expected rest on the calibration alone."
    population = f"the {counted(check.population, 'claim')} that no person had decided"
    if check.upper_bound is None:
        return f"{counted(check.open, 'claim')} drawn at random from {population} await answers."
    errors = counted(round(check.upper_bound * check.population), "error")
    return (
        f"{check.wrong} of {check.answered} were wrong. With 95% confidence, at most "
        f"{check.upper_bound:.1%} of {population} are wrong: {errors}. {BEYOND_THE_CHECK}"
    )


def _spot_check(check: DataSetCheck | None) -> Table:
    rows = []
    if check:
        parts = check.model_dump(include=set(PARTS)) | {"drawn": check.answered + check.open}
        rows = [tuple(_count(parts[part], sample=part) for part in PARTS)]
    return Table(
        name="spot_check",
        title="Spot check",
        note=check_in_words(check),
        headings=tuple(part.title() for part in PARTS),
        words=0,
        rows=tuple(rows),
    )
