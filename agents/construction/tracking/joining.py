"""Pieces into tracks, across occlusions and misses, by their motion and colours."""

from collections.abc import Sequence

import numpy as np

from ...evidence.tracks.paths import Floats, Ints
from .pieces import End, Piece, is_person, renaming

LONGEST_GAP = 4.0
"""Seconds."""
PLACE_NOISE = 0.1
"""In box sizes: how far a box may be off with no time gone by."""
DRIFT, SPEEDY, UNSTEADY = 0.1, 0.3, 0.5
"""How much further it may be off each second: always, for its speed, and if that is not known."""
BIAS, OTHER_COLOURS = 5.0, -9.5
WEIGHTS = {
    "miss": -1.0,
    "leeway": -0.7,
    "turn": -0.6,
    "resized": -1.0,
    "renamed": -1.5,
    "doubt": -1.5,
    "doubtful_person": -3.5,
}
"""Of the log-odds that one piece goes on as another. docs/building.md says where they are from."""
ROUNDS = (3.0, 2.0, 1.0, 0.5, 0.0, 0.0)
"""The least log-odds in each. Sure joins come first, and make the ends known better."""


def joined(pieces: list[Piece]) -> list[Piece]:
    for least in ROUNDS if pieces else ():
        after: dict[int, int] = {}
        taken: set[int] = set()
        for tail, head in _likely(pieces, least):
            if tail not in after and head not in taken:
                after[tail] = head
                taken.add(head)
        pieces = [_chain(pieces, at, after) for at in range(len(pieces)) if at not in taken]
    return pieces


def _chain(pieces: Sequence[Piece], at: int, after: dict[int, int]) -> Piece:
    if at not in after:
        return pieces[at]
    glimpses = list(pieces[at].glimpses)
    while at in after:
        glimpses += pieces[at := after[at]].glimpses
    return Piece(glimpses)


def _likely(pieces: Sequence[Piece], least: float) -> list[tuple[int, int]]:
    """Pairs of a piece that ends and one that may continue it, the likeliest first."""
    tail, head = _candidates(pieces)
    signals = _signals(pieces, tail, head)
    odds = BIAS + np.sum([WEIGHTS[name] * signal for name, signal in signals.items()], axis=0)
    tail, head, odds = tail[odds > least], head[odds > least], odds[odds > least]
    pairs = list(zip(tail.tolist(), head.tolist(), strict=True))
    odds += OTHER_COLOURS * (
        1 - np.array([pieces[a].tail.colours @ pieces[b].head.colours for a, b in pairs])
    )
    return [pairs[at] for at in np.argsort(-odds) if odds[at] > least]


def _candidates(pieces: Sequence[Piece]) -> tuple[Ints, Ints]:
    """The two may share one look, on which the detector saw the object twice."""
    begins, ends = np.array([(p.first.look.time, p.last.look.time) for p in pieces]).T
    order = np.argsort(begins, kind="stable")
    first = begins[order].searchsorted(ends)
    after = begins[order].searchsorted(ends + LONGEST_GAP, "right")
    tail = np.repeat(np.arange(len(pieces)), after - first)
    head = order[np.concatenate([np.arange(a, b) for a, b in zip(first, after, strict=True)])]
    shots = np.array([piece.first.look.shot for piece in pieces])
    new = np.array([piece.entity is None for piece in pieces])
    kept = (begins[head] > begins[tail]) & (ends[head] > ends[tail])
    kept &= new[head] & (shots[head] == shots[tail])
    return tail[kept], head[kept]


def _signals(pieces: Sequence[Piece], tail: Ints, head: Ints) -> dict[str, Floats]:
    a, b = _stacked([p.tail for p in pieces], tail), _stacked([p.head for p in pieces], head)
    begins, ends, scores = np.array(
        [(p.first.look.time, p.last.look.time, p.score) for p in pieces]
    ).T
    seconds = (begins[head] - ends[tail])[:, None]
    scale = (a["size"] * b["size"]).prod(axis=1, keepdims=True) ** 0.25
    before, after = a["steady"][:, None] + 0.01, b["steady"][:, None] + 0.01
    velocity = (a["velocity"] * before + b["velocity"] * after) / (before + after) / scale
    speed = np.linalg.norm(velocity, axis=1, keepdims=True)
    drift = DRIFT + SPEEDY * speed + UNSTEADY * (1 - np.maximum(before, after))
    leeway = np.hypot(PLACE_NOISE, drift * seconds)
    miss = ((b["centre"] - a["centre"]) / scale - velocity * seconds) / leeway
    turn = (
        np.minimum(before, after) * (a["velocity"] - b["velocity"]) / scale / (SPEEDY * (1 + speed))
    )
    words, word = np.unique([piece.word for piece in pieces], return_inverse=True)
    doubt = 1 - np.minimum(scores[tail], scores[head])
    return {
        "miss": np.log1p((miss**2).sum(axis=1) / 2),
        "leeway": np.log(leeway[:, 0] / PLACE_NOISE),
        "turn": np.log1p((turn**2).sum(axis=1)),
        # A width changes with every step and turn, so the height counts for more.
        "resized": np.abs(np.log(a["size"] / b["size"])) @ (1 / 3, 1),
        "renamed": renaming(words.tolist(), words.tolist())[word[tail], word[head]],
        "doubt": doubt,
        # A detector is sure of a person in plain view, and seldom of a small thing in a hand.
        "doubtful_person": doubt * np.array([is_person(piece.word) for piece in pieces])[tail],
    }


def _stacked(ends: Sequence[End], rows: Ints) -> dict[str, Floats]:
    parts = "centre", "velocity", "size", "steady"
    return {part: np.array([getattr(end, part) for end in ends])[rows] for part in parts}
