"""From the chances of links to questions: one object, and the few that it may go on as."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from .constraints import option
from .findings import ID_CHANGE, Edit, Finding, Outcome, SplitFrom
from .links import Links
from .repairs import filled, relinked
from .table import BoxTable
from .weights import SUREST

CANDIDATES = 5
WORTH_SHOWING = 0.005
SOON_SECONDS = 1.2
LOOSE_ENDS_CHANCE = 0.04
FITS_FOR_A_SWAP = -3.0
"""Log-odds. Two pieces that a repair leaves loose on one frame need little more to be joined."""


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
        return max(1 - sum(choice.chance for choice in self.choices), 0)

    @property
    def chance(self) -> float:
        return 1 - (self.own.chance if self.own else self.none)

    @property
    def value(self) -> float:
        """The boxes that it is expected to put right. A split alone does half of the work."""
        joins = sum(choice.chance * choice.stake for choice in self.choices if not choice.own)
        return joins + (self.chance * self.own.stake / 2 if self.own else 0)


class Questions:
    def __init__(self, table: BoxTable, links: Links) -> None:
        self._table, self._links, self._pieces = table, links, links.pieces
        self._tails, self._heads = links.pieces.tails.clearest(), links.pieces.heads.clearest()
        tail, head = links.pairs.tail, links.pairs.head
        in_order = table.frame[self._tails[tail]] < table.frame[self._heads[head]]
        self._offers: dict[tuple[int, bool], list[_Choice]] = {
            (piece, False): [] for piece in np.flatnonzero(links.pieces.cut).tolist()
        }
        for at in np.flatnonzero(in_order & (links.chance >= WORTH_SHOWING)):
            choice = self._choice(tail[at], head[at], links.chance[at])
            self._offers.setdefault((choice.tail, False), []).append(choice)
            self._offers.setdefault((choice.head, True), []).append(choice)
        self._asked: set[tuple[int, int]] = set()

    def findings(self, least_chance: float) -> Iterator[Finding]:
        drafts = filter(None, (self._question(*side) for side in self._offers))
        for draft in sorted(drafts, key=lambda question: -question.value):
            question = self._question(draft.piece, draft.back)
            if question and question.chance >= self._least(question, least_chance):
                self._asked |= {(choice.tail, choice.head) for choice in question.choices}
                yield self._finding(question)

    def _least(self, question: _Question, usual: float) -> float:
        """A hole, or an end just before a beginning, deserves a look at a lower chance."""
        tail, head = self._rows(question.own or question.choices[0])
        table, both = self._table, np.array([tail, head])
        if question.own:
            at_hole = table.frame[head] - table.frame[tail] > 2 * table.step
            return min(usual, LOOSE_ENDS_CHANCE) if at_hole else usual
        loose = tail == table.last[tail] and head == table.first[head]
        soon = table.time[head] - table.time[tail] <= SOON_SECONDS
        plain = (
            table.stranded[both].any() and table.path_of(tail).label == table.path_of(head).label
        )
        return min(usual, LOOSE_ENDS_CHANCE) if loose and soon and plain else usual

    def _choice(self, tail: int, head: int, chance: float, own: bool = False) -> _Choice:
        stake = min(self._pieces.boxes_before[tail], self._pieces.boxes_after[head])
        return _Choice(int(tail), int(head), float(chance), float(stake), own)

    def _question(self, piece: int, back: bool) -> _Question | None:
        """Without what another question offers already."""
        before = piece - back
        at_cut = bool(self._pieces.cut[before])
        if at_cut and (before, before + 1) in self._asked:
            return None
        # A track is offered once: its other pieces would mostly show the same object again.
        by_track: dict[int, _Choice] = {}
        for offer in sorted(self._offers[piece, back], key=lambda c: -c.chance * c.stake):
            if (offer.tail, offer.head) not in self._asked:
                by_track.setdefault(self._table.track[self._shown(offer, back)], offer)
        offers = list(by_track.values())[: CANDIDATES - at_cut]
        room = min(float(self._links.change[before]), SUREST)
        scale = min(room / sum(offer.chance for offer in offers), 1) if offers else 1
        choices = [replace(offer, chance=offer.chance * scale) for offer in offers]
        if at_cut:
            choices.append(self._choice(before, before + 1, 1 - room, own=True))
        return _Question(piece, back, sorted(choices, key=lambda c: -c.chance)) if choices else None

    def _shown(self, choice: _Choice, earlier: bool) -> int:
        return int(self._tails[choice.tail] if earlier else self._heads[choice.head])

    def _rows(self, choice: _Choice) -> tuple[int, int]:
        return int(self._pieces.last[choice.tail]), int(self._pieces.first[choice.head])

    def _finding(self, question: _Question) -> Finding:
        table, choices, own = self._table, question.choices, question.own
        rows = [self._shown(choices[0], not question.back)]
        rows += [self._shown(choice, question.back) for choice in choices]
        tail, head = self._rows(own or choices[0])
        split = (SplitFrom(table.path_of(head).id, int(table.frame[head])),) if own else ()
        outcomes = {option(at): Outcome(c.chance, self._repair(c)) for at, c in enumerate(choices)}
        start, end = sorted(table.frame[[tail, head]].tolist())
        return Finding(
            kind="identity",
            check=ID_CHANGE if own else "join",
            start=start,
            end=end,
            sightings=tuple(map(table.sighted, rows)),
            outcomes=outcomes | {"no": Outcome(question.none, split)},
            stake=question.value / question.chance,
            reason=self._reason(question),
        )

    def _repair(self, choice: _Choice) -> tuple[Edit, ...]:
        if choice.own:
            return ()
        table, pieces, pairs = self._table, self._pieces, self._links.pairs
        tail, head = self._rows(choice)
        rest = (pairs.tail == choice.head - 1) & (pairs.head == choice.tail + 1)
        swap = bool((self._links.fit[rest] > FITS_FOR_A_SWAP).any())
        shown = table.frame[[self._shown(choice, True), self._shown(choice, False)]]
        edits = relinked(
            table, tail, head, int(table.frame[head].clip(shown[0] + 1, shown[1])), swap
        )
        was_away = pieces.tails.at_edge[choice.tail] and pieces.heads.at_edge[choice.head]
        return edits if was_away else edits + filled(table, tail, head)

    def _reason(self, question: _Question) -> str:
        table, parts = self._table, []
        if own := question.own:
            first = table.sighted(self._rows(own)[1])
            why = self._links.cuts.reason(self._rows(own)[1])
            parts.append(f"{first.entity} may pass to another object at frame {first.frame}: {why}")
        if best := next((choice for choice in question.choices if not choice.own), None):
            tail, head = map(table.sighted, self._rows(best))
            parts.append(
                f"by motion and colours, {tail.entity} up to frame {tail.frame} may go on as "
                f"{head.entity} from frame {head.frame}"
            )
        return "; ".join(parts)
