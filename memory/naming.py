"""After a person's "no" to a label, the entity has none. So they are asked what it is."""

from collections import Counter

from .claims import Claim
from .record import Json
from .state import Memory

NAMING_PRIORITY = 1e6
"""Straight after the "no", while the person still has the object before them."""


def _rejected_labels(memory: Memory) -> list[Json]:
    rows = memory.stored["claims"].values()
    found = (row for row in rows if row["status"] == "rejected" and row["type"] == "label")
    return [row for row in found if not memory.is_retired(memory.claims[row["id"]])]


def awaiting_names(memory: Memory) -> list[Json]:
    return [
        row for row in _rejected_labels(memory) if awaits_name(memory, memory.claims[row["id"]])
    ]


def unnamed_entities(memory: Memory) -> list[str]:
    """Those that stay without a label, and about which nothing more is asked."""
    labels = (memory.claims[row["id"]] for row in _rejected_labels(memory))
    return [claim.about for claim in labels if not awaits_name(memory, claim)]


def awaits_name(memory: Memory, claim: Claim) -> bool:
    return (
        (claim.type, claim.status) == ("label", "rejected")
        and not claim.left_unnamed
        and not memory.is_retired(claim)
        and any(label != claim.value for label in memory.ontology.labels)
    )


def names_to_offer(memory: Memory, claim: Claim) -> list[str]:
    """Every other label: the evidence's first, then its look-alikes, then those most in use."""
    ontology = memory.ontology
    used = Counter(row["value"] for row in memory.standing_rows() if row["type"] == "label")
    likely = [*claim.candidates, *ontology.group_of(claim.value), *dict(used.most_common())]
    ranked = dict.fromkeys([*likely, *ontology.labels])
    return [label for label in ranked if label != claim.value and label in ontology.labels]
