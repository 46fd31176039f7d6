"""What the lexicon says of a relation: whether such things can do that at all."""

from ....contracts.authority import Verifier
from ....memory import lexicon
from ....memory.claims import Claim, Evidence
from ....memory.state import Memory
from ...common.toolkit import Toolkit
from ..recording import evidence

ABSURD = 0.02


def on_relation(role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> Evidence | None:
    subject, object_ = map(memory.label_of, memory.subjects_of(claim))
    known = lexicon.predicate(claim.value)
    if known.plausible(subject, object_):
        return None
    who, what = map(lexicon.with_article, (subject, object_))
    reason = f"{who} is hardly ever {known.phrase} {what}"
    if known.plausible(object_, subject):
        reason += "; the other way round would make sense"
    return evidence(role, claim, ABSURD, reason, source="lexicon")
