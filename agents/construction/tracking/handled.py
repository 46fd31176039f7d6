"""Small things that people handle. They jump by many times their size, and vanish in a hand.

So their pieces are joined by kind, size and colours, and hardly by where they were heading.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
import scipy

from ....memory import lexicon
from ...evidence.tracks.paths import areas, shared_areas
from .glimpses import Glimpse, Look
from .joining import LONGEST_GAP, joined
from .pieces import Piece

IN_PLACE, IN_HAND, IN_FLIGHT = 1.5, 4.0, 12.0
"""How far a thing may be from where it was last seen, in its own sizes."""
FLIGHT = 1.0
"""Seconds for which a ball may be missed in the air."""
RESIZED, ALIKE = 2.2, 0.25
"""A thin or tiny thing turns, and its box is mostly background. So little likeness is asked."""
REACH = 0.15
"""Around a person's box, as a share of its size."""
UNFIT = 1e6

Seen = Mapping[Look, Sequence[Glimpse]]


def is_handled(word: str) -> bool:
    return lexicon.is_one_of(word, ("portable",))


def _is_quick(word: str) -> bool:
    return lexicon.is_one_of(word, ("ball", "club"))


def joined_with_handled(pieces: Sequence[Piece], seen: Seen, min_score: float) -> list[Piece]:
    """A ball or a bat is followed anew from look to look. Other things only across their gaps."""
    quick = [part for piece in pieces if _is_quick(piece.word) for part in _apart(piece)]
    others = joined([piece for piece in pieces if not _is_quick(piece.word)])
    handled = [*quick, *(piece for piece in others if is_handled(piece.word))]
    return [
        *(piece for piece in others if not is_handled(piece.word)),
        *_chained(handled, seen, min_score),
    ]


def _is_alike(word: str, other: str) -> bool:
    """A detector takes a ball for a frisbee, and a bat for a racket."""
    return word == other or (_is_quick(word) and lexicon.kind_of(word) == lexicon.kind_of(other))


def _apart(piece: Piece) -> Iterator[Piece]:
    if stored := [glimpse for glimpse in piece.glimpses if glimpse.entity]:
        yield Piece(stored)
    yield from (
        Piece([g]) for g in piece.glimpses if not g.entity and _is_alike(g.word, piece.word)
    )


def _chained(pieces: Sequence[Piece], seen: Seen, min_score: float) -> list[Piece]:
    chains: list[list[Piece]] = []
    open_: list[list[Piece]] = []
    in_order = sorted(pieces, key=lambda piece: piece.first.look.number)
    for look, group in groupby(in_order, lambda piece: piece.first.look):
        heads = list(group)
        open_ = [chain for chain in open_ if look.time - chain[-1].last.look.time <= LONGEST_GAP]
        costs = [[_cost(chain[-1], head, seen, min_score) for chain in open_] for head in heads]
        taken = dict(zip(*scipy.optimize.linear_sum_assignment(costs), strict=True))
        for at, head in enumerate(heads):
            if at in taken and costs[at][taken[at]] < UNFIT:
                open_[taken[at]].append(head)
            elif head.entity or head.score >= min_score:
                chains.append([head])
                open_.append(chains[-1])
    return [Piece([glimpse for piece in chain for glimpse in piece.glimpses]) for chain in chains]


def _cost(tail: Piece, head: Piece, seen: Seen, min_score: float) -> float:
    last, first = tail.last, head.first
    follows = first.look.number > last.look.number and first.look.shot == last.look.shot
    if head.entity or not follows or not _is_alike(tail.word, head.word):
        return UNFIT
    sizes = [float((glimpse.box[2:] - glimpse.box[:2]).max()) for glimpse in (last, first)]
    resized, likeness = max(sizes) / min(sizes), float(tail.colours @ head.colours)
    moved = (first.place - last.place).reshape(2, 2).mean(axis=0)
    distance, seconds = np.linalg.norm(moved) / max(sizes), first.look.time - last.look.time
    in_hand = _is_at_a_person(last, seen) and _is_at_a_person(first, seen)
    furthest = IN_PLACE if in_hand or _is_quick(head.word) else 0
    if head.score >= min_score and _is_quick(head.word):
        flies = lexicon.kind_of(head.word) == "ball" and seconds <= FLIGHT
        furthest = IN_FLIGHT if flies else IN_HAND if in_hand else IN_PLACE
    if distance > furthest or resized > RESIZED or likeness < ALIKE:
        return UNFIT
    return float(distance / IN_FLIGHT + np.log(resized) + 1 - likeness + seconds / LONGEST_GAP)


def _is_at_a_person(glimpse: Glimpse, seen: Seen) -> bool:
    people = [g.box for g in seen[glimpse.look] if lexicon.kind_of(g.word) == "person"]
    boxes = np.array(people).reshape(-1, 4)
    reach = boxes + REACH * np.sqrt(areas(boxes))[:, None] * (-1, -1, 1, 1)
    return bool((shared_areas(reach, glimpse.box) > 0).any())
