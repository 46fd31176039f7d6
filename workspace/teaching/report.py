"""What `teach` tells."""

from collections import Counter

import numpy as np

from ...agents.learning.labels import OTHER
from ...agents.learning.learnt import Learnt
from ...memory.record import Record

LIKELY_WRONG = 0.5


class TaughtClass(Record):
    name: str
    examples: int
    """Pictures from a folder."""
    decided: int
    """Tracks that a person gave this label, or confirmed it of."""
    undecided: int
    """Tracks that have it from your file or from a model."""
    suspects: int
    """Those of the undecided whose label is more likely wrong than right."""
    named: int
    """Tracks that were named so after their look-alikes, and wait for a person's yes."""


class Confusion(Record):
    given: str
    found: str
    corrected: int
    answered: int
    """Out of so many answers about the given label."""


class Taught(Record):
    version: str
    embedder: str | None
    tracks: int
    embedded: int
    decisions: int
    teachers: dict[str, int]
    """By person, their decisions and examples."""
    classes: tuple[TaughtClass, ...]
    like_none: int
    """Tracks that were to be named, and are like none of the classes."""
    confusions: tuple[Confusion, ...]
    weights: dict[str, dict[str, float]]
    sessions_changed: int
    warnings: tuple[str, ...]


def report_on(learnt: Learnt, sessions_changed: int, warnings: list[str]) -> Taught:
    labels = learnt.labels
    tracks = learnt.claims[: len(labels.odds)]
    tally = Counter((example.label, "examples") for example in learnt.examples)
    for at, claim in enumerate(tracks):
        if claim.state == "rejected" or (labels.nameless[at] and not claim.lesson.named):
            continue
        if claim.decider:
            tally[claim.value, "decided"] += 1
        elif claim.lesson.named:
            tally[claim.value, "named"] += 1
        else:
            tally[claim.value, "undecided"] += 1
            tally[claim.value, "suspects"] += bool(learnt.wrong[at] >= LIKELY_WRONG)
    counts = list(TaughtClass.model_fields)[1:]
    people = [*(c.decider for c in learnt.decisions), *(e.supervisor for e in learnt.examples)]
    return Taught(
        version=learnt.version,
        embedder=learnt.embedder,
        tracks=len(tracks),
        embedded=sum(claim.vector is not None for claim in tracks),
        decisions=len(learnt.decisions),
        teachers=Counter(name.removeprefix("human:") for name in people),
        classes=tuple(
            TaughtClass(name=name, **{count: tally[name, count] for count in counts})
            for name in labels.names
            if any(tally[name, count] for count in counts)
        ),
        like_none=int((labels.nameless & (labels.like == OTHER)).sum()),
        confusions=tuple(sorted(_confusions(learnt), key=lambda pair: -pair.corrected)),
        weights=learnt.weights,
        sessions_changed=sessions_changed,
        warnings=tuple(warnings),
    )


def _confusions(learnt: Learnt) -> list[Confusion]:
    found, names = learnt.labels.found, learnt.labels.names
    return [
        Confusion(
            given=names[a], found=names[b], corrected=int(found[a, b]), answered=int(found[a].sum())
        )
        for a, b in np.argwhere(found).tolist()
        if b not in (a, OTHER)
    ]
