"""Who is who: ids that jump or are swapped, and objects that have two ids."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ....memory.footage import Footage
from .constraints import Constraints, option
from .cuts import Cuts
from .duplicates import Duplicates
from .findings import Answered, Edit, Finding, Outcome, SplitFrom
from .links import Links
from .looks import Seen
from .paths import Path
from .repairs import filled, relinked
from .sides import Witnessed
from .table import BoxTable
from .weights import Weights, fitted, log_odds

CANDIDATES = 5
WORTH_SHOWING = 0.01
WORTH_ASKING = {0: 0.3, 3: 0.05}
"""By how many errors the answers have shown so far, the least chance of an error for which a person is asked."""
SUREST = 0.98


def identity_findings(
    paths: Sequence[Path],
    seen: Seen,
    answered: Sequence[Answered],
    footage: Footage,
    weights: Weights | None = None,
) -> list[Finding]:
    """The most useful first. No two of them offer the same pair of pieces."""
    if not paths:
        return []
    weights = weights or fitted()
    table = BoxTable(paths, footage)
    known, said = Witnessed(table, seen), Constraints(table, answered)
    links = Links(known, Cuts(known, said, weights), said, weights)
    twins = Duplicates(known, said)
    errors = sum(earlier.was_error for earlier in answered if earlier.kind == "identity")
    least = float(np.interp(errors, list(WORTH_ASKING), list(WORTH_ASKING.values())))
    found = [
        *_Questions(table, links).findings(least),
        *twins.findings(expit(log_odds(weights["duplicate"], twins.features))),
    ]
    found = [finding for finding in found if finding.chance >= least]
    return sorted(found, key=lambda finding: -finding.priority)


@dataclass(frozen=True)
class _Choice:
    """That the object of one piece goes on as another. `own` if it does so in the file."""

    tail: int
    head: int
    chance: float
    stake: float
    own: bool = False


@dataclass(frozen=True)
class _Question:
    """About a tail, which head it is; or with `back`, about a head, which tail."""

    piece: int
    back: bool
    choices: list[_Choice]

    @property
    def own(self) -> _Choice | None:
        return next((choice for choice in self.choices if choice.own), None)

    @property
    def none(self) -> float:
        return 1 - sum(choice.chance for choice in self.choices)

    @property
    def chance(self) -> float:
        return 1 - (self.own.chance if self.own else self.none)

    @property
    def value(self) -> float:
        joins = sum(choice.chance * choice.stake for choice in self.choices if not choice.own)
        return joins + (self.chance * self.own.stake / 2 if self.own else 0)


class _Questions:
    def __init__(self, table: BoxTable, links: Links) -> None:
        self._table, self._links, self._pieces = table, links, links.pieces
        self._shown = links.pieces.tails.clearest(), links.pieces.heads.clearest()
        self._offers: dict[tuple[int, bool], list[_Choice]] = {}
        for at in np.flatnonzero(links.chance >= WORTH_SHOWING):
            choice = self._choice(links.pairs.tail[at], links.pairs.head[at], links.chance[at])
            if table.frame[self._row(choice, True)] >= table.frame[self._row(choice, False)]:
                continue
            self._offers.setdefault((choice.tail, False), []).append(choice)
            self._offers.setdefault((choice.head, True), []).append(choice)
        for piece in np.flatnonzero(links.pieces.cut).tolist():
            self._offers.setdefault((piece, False), [])
        self._asked: set[tuple[int, int]] = set()

    def _choice(self, tail: int, head: int, chance: float, own: bool = False) -> _Choice:
        stake = min(self._pieces.boxes_before[tail], self._pieces.boxes_after[head])
        return _Choice(int(tail), int(head), float(chance), float(stake), own)

    def findings(self, least: float) -> Iterator[Finding]:
        drafts = filter(None, (self._question(*side) for side in self._offers))
        for draft in sorted(drafts, key=lambda question: -question.value):
            question = self._question(draft.piece, draft.back)
            if question and question.chance >= least:
                self._asked |= {(choice.tail, choice.head) for choice in question.choices}
                yield self._finding(question)

    def _question(self, piece: int, back: bool) -> _Question | None:
        before = piece - back
        at_cut = bool(self._pieces.cut[before])
        if at_cut and (before, before + 1) in self._asked:
            return None
        offers = [c for c in self._offers[piece, back] if (c.tail, c.head) not in self._asked]
        offers.sort(key=lambda choice: -choice.chance * choice.stake)
        # A track is offered once: its other pieces would mostly show the same object again.
        by_track = {self._table.track[self._row(c, back)]: c for c in reversed(offers)}
        offers = [c for c in offers if c in by_track.values()][: CANDIDATES - at_cut]
        room = min(self._links.change[before], SUREST)
        scale = min(room / sum(c.chance for c in offers), 1) if offers else 1
        choices = [self._choice(c.tail, c.head, c.chance * scale) for c in offers]
        if at_cut:
            choices.append(self._choice(before, before + 1, 1 - room, own=True))
        return _Question(piece, back, sorted(choices, key=lambda c: -c.chance)) if choices else None

    def _row(self, choice: _Choice, earlier: bool) -> int:
        return int(self._shown[0][choice.tail] if earlier else self._shown[1][choice.head])

    def _finding(self, question: _Question) -> Finding:
        table, pieces, choices, own = self._table, self._pieces, question.choices, question.own
        rows = [self._row(choices[0], not question.back)]
        rows += [self._row(choice, question.back) for choice in choices]
        outcomes = {option(at): Outcome(c.chance, self._repair(c)) for at, c in enumerate(choices)}
        split = table.sighted(pieces.first[own.head]) if own else None
        outcomes["no"] = Outcome(
            question.none, (SplitFrom(str(split.entity), split.frame),) if split else ()
        )
        place = own or choices[0]
        start, end = sorted(
            table.frame[[pieces.last[place.tail], pieces.first[place.head]]].tolist()
        )
        return Finding(
            kind="identity",
            check="jump" if own else "join",
            start=start,
            end=end,
            sightings=tuple(map(table.sighted, rows)),
            outcomes=outcomes,
            stake=question.value / question.chance,
            reason="",
        )

    def _repair(self, choice: _Choice) -> tuple[Edit, ...]:
        if choice.own:
            return ()
        pieces, pairs = self._pieces, self._links.pairs
        rest = (pairs.tail == choice.head - 1) & (pairs.head == choice.tail + 1)
        swap = bool((self._links.fit[rest] > -3).any())
        table, tail, head = self._table, pieces.last[choice.tail], pieces.first[choice.head]
        shown = table.frame[[self._row(choice, True), self._row(choice, False)]]
        since = int(table.frame[head].clip(shown[0] + 1, shown[1]))
        edits = relinked(table, tail, head, since, swap)
        was_away = pieces.tails.at_edge[choice.tail] and pieces.heads.at_edge[choice.head]
        return edits if was_away else edits + filled(table, tail, head)
