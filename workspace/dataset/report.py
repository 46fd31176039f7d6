"""The figures of the whole data set, read from the index alone."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable

import numpy as np

from ...memory.record import Record
from ...storage.spending import SUMS
from ...storage.store import Store, now
from .. import refusals
from ..successors import SUPERSEDED
from .index import Behind, Index
from .rows import State
from .selection import Selection
from .spot_check import DataSetCheck

POINTS = 20


class Tally(Record):
    name: str
    claims: int
    states: dict[State, int]
    expected_errors: float
    """Among the claims that stand."""

    @property
    def found(self) -> int:
        return self.states.get("corrected", 0) + self.states.get("rejected", 0)


class VideoFigures(Record):
    session: str
    video: str
    claims: int
    open: int
    found: int
    """Errors: claims that were corrected or rejected."""
    expected_errors: float


class Confusion(Record):
    kind: str
    given: str
    actual: str
    corrected: int
    suspected: int
    """They still say `given`, and their evidence prefers `actual`."""


class Milestone(Record):
    """The data set after so many decisions of people."""

    decisions: int
    time: str
    found: int
    """The errors that those decisions found."""
    expected_errors: float
    """Today's figure, and the risk that the claims which were decided later then had."""


class Unchecked(Record):
    count: int
    of: str
    """What is counted: claims, videos or files."""
    why: str
    claims: Selection | None


class Report(Record):
    made: str
    videos: int
    total: Tally
    worst: tuple[VideoFigures, ...]
    """By errors expected."""
    kinds: tuple[Tally, ...]
    classes: tuple[Tally, ...]
    """A claim counts for the class of its first subject, and a label for the one it was given."""
    confusions: tuple[Confusion, ...]
    deciders: tuple[Tally, ...]
    """Named as in the log."""
    progress: tuple[Milestone, ...]
    spot_check: DataSetCheck | None
    unchecked: tuple[Unchecked, ...]
    unread: int
    """Sessions that the index has yet to take in. Ask again."""
    cost: float | None
    """In US dollars, if a hosted model was asked. Superseded sessions count here."""
    unpriced_requests: int


Counted = tuple[str, State, int, float]
"""A name, a state, how many claims are in it, and the sum of their risks."""


def _tallies(rows: Iterable[Counted]) -> tuple[Tally, ...]:
    states: dict[str, Counter[State]] = defaultdict(Counter)
    risks: dict[str, float] = defaultdict(float)
    for name, state, count, risk in rows:
        states[name][state] += count
        risks[name] += risk
    found = (
        Tally(name=name, claims=own.total(), states=own, expected_errors=round(risks[name], 1))
        for name, own in states.items()
    )
    return tuple(sorted(found, key=lambda t: (-t.expected_errors - t.found, -t.claims, t.name)))


def report_of(
    store: Store, index: Index, behind: Behind, check: DataSetCheck | None, videos: int | None
) -> Report:
    cells = index.select(
        """SELECT kind, label, decider, state, count(*), sum(risk) FROM indexed_claims
        GROUP BY kind, label, decider, state"""
    )
    nothing = Tally(name="all", claims=0, states={}, expected_errors=0)
    (total,) = _tallies(("all", state, n, risk) for *_, state, n, risk in cells) or (nothing,)
    ((count,),) = index.select("SELECT count(*) FROM indexed_sessions")
    ((dollars, requests, unpriced),) = store.execute(f"SELECT {SUMS} FROM spending")
    return Report(
        made=now(),
        videos=count,
        total=total,
        worst=_worst(index, count if videos is None else videos),
        kinds=_tallies((cell[0], *cell[3:]) for cell in cells),
        classes=_tallies((cell[1], *cell[3:]) for cell in cells),
        confusions=_confusions(index),
        deciders=_tallies(cell[2:] for cell in cells if cell[2]),
        progress=_progress(index, sum(cell[5] for cell in cells)),
        spot_check=check,
        unchecked=tuple(gap for gap in _unchecked(store, index, total, behind) if gap.count),
        unread=behind.unread,
        cost=max(dollars, 0) if requests else None,
        unpriced_requests=unpriced,
    )


def _worst(index: Index, most: int) -> tuple[VideoFigures, ...]:
    query = """SELECT session, claims, open, found, expected FROM indexed_sessions
        ORDER BY expected DESC, session LIMIT ?"""
    names = index.names()
    return tuple(
        VideoFigures(
            session=id,
            video=names.get(id, id),
            claims=claims,
            open=open_,
            found=found,
            expected_errors=round(expected, 1),
        )
        for id, claims, open_, found, expected in index.select(query, most)
    )


def _confusions(index: Index) -> tuple[Confusion, ...]:
    corrected, suspected = (
        Counter({(kind, a, b): count for kind, a, b, count in index.select(query) if a != b})
        for query in (
            """SELECT kind, given, value, count(*) FROM indexed_claims WHERE state = 'corrected'
            GROUP BY kind, given, value""",
            """SELECT kind, value, rival, count(*) FROM indexed_claims WHERE rival > ''
            GROUP BY kind, value, rival""",
        )
    )
    pairs = sorted(corrected | suspected, key=lambda p: (-corrected[p], -suspected[p], p))
    return tuple(
        Confusion(
            kind=p[0], given=p[1], actual=p[2], corrected=corrected[p], suspected=suspected[p]
        )
        for p in pairs
    )


def _progress(index: Index, expected: float) -> tuple[Milestone, ...]:
    rows = index.select(
        "SELECT decided, overruled, cleared FROM indexed_claims WHERE decided > '' ORDER BY decided"
    )
    if not rows:
        return ()
    found, cleared = (np.cumsum([0, *(row[at] for row in rows)]) for at in (1, 2))
    counts = {0}
    for count in np.ceil(np.linspace(0, len(rows), POINTS + 1)[1:]).astype(int).tolist():
        # Decisions of one moment stay together, so that a time names just the claims counted.
        while count < len(rows) and rows[count][0] == rows[count - 1][0]:
            count += 1
        counts.add(count)
    return tuple(
        Milestone(
            decisions=count,
            time=rows[count - 1][0] if count else "",
            found=int(found[count]),
            expected_errors=round(expected + float(cleared[-1] - cleared[count]), 1),
        )
        for count in sorted(counts)
    )


def _unchecked(store: Store, index: Index, total: Tally, behind: Behind) -> Iterable[Unchecked]:
    yield Unchecked(
        count=total.states.get("unverified", 0),
        of="claim",
        why="nobody has decided them, and they are no question",
        claims=Selection(state="unverified"),
    )
    gaps: Counter[str] = Counter()
    for listed, count in index.select("SELECT gaps, count(*) FROM indexed_sessions GROUP BY gaps"):
        gaps.update(dict.fromkeys(json.loads(listed), count))
    for gap, count in gaps.most_common():
        yield Unchecked(count=count, of="video", why=gap, claims=Selection(gap=gap))
    ((superseded,),) = store.execute(f"SELECT count(*) FROM sessions WHERE id IN ({SUPERSEDED})")
    for count, of, why in (
        (behind.unread, "video", "still being indexed, and not yet in these figures"),
        (len(behind.unreadable), "video", "cannot be read: " + "; ".join(behind.unreadable[:3])),
        (superseded, "session", "left out, since a batch ran the video with other annotations"),
        (len(refusals.listed(store)), "file", "refused by a batch, and in no session"),
    ):
        yield Unchecked(count=count, of=of, why=why, claims=None)
