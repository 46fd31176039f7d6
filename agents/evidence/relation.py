"""Does the relation hold? Its predicate is set against those that such a pair might have."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import ClassVar

from scipy.special import expit

from ...backends.protocols import Answer
from ...contracts.authority import Verifier
from ...memory import lexicon
from ...memory.claims import Claim
from ...memory.questions import noun
from ...memory.state import Memory
from ...video.pictures import View
from ..common.toolkit import Toolkit
from ..fusion.belief import Fused
from ..fusion.signals import log_odds
from .check import Chances, Check, Inquiry
from .pairs.cues import rule_of, shown
from .pairs.stored import pair_of, reach_of
from .probes import relation_probe
from .sources import Source, common_sense, geometry

RIVAL_PREDICATES = 4


class RelationCheck(Check):
    sources: ClassVar[Mapping[Verifier, Sequence[Source]]] = {
        "local_grounding": [geometry.on_relation],
        "global_audit": [common_sense.on_relation],
    }
    changes_over_time = True
    mutual = True

    def inquiry(self, memory: Memory, claim: Claim, views: tuple[View, ...]) -> Inquiry:
        nouns = [noun(memory, entity) for entity in memory.subjects_of(claim)]
        names = sorted({claim.value, *_rivals(memory, claim)})
        values = {lexicon.predicate(name).phrase: name for name in (*names, claim.value)}
        return Inquiry(claim, relation_probe(views, nouns, names), values)

    def needs_look(self, role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> bool:
        """Left and right are for geometry to decide, if there are boxes."""
        if kit.method.fusion == "votes":
            return True
        if _left_to_tracks(memory, claim, hosted=kit.hosted is kit.asker):
            return False
        if role != "global_audit":
            return not geometry.decides(claim)
        boxed = all(memory.entities[key].boxes for key in memory.subjects_of(claim))
        return not (boxed and lexicon.predicate(claim.value).direction)

    def sight(self, memory: Memory, claim: Claim) -> str:
        who, what = (lexicon.with_article(noun(memory, key)) for key in memory.subjects_of(claim))
        return f"{who} {lexicon.predicate(claim.value).phrase} {what}"

    def interpret(self, chances: Chances, claim: Claim, answer: Answer) -> Chances:
        """How readily the model says yes differs from picture to picture. The rivals measure it."""
        rivals = [log_odds(chance) for value, chance in chances.items() if value != claim.value]
        eagerness = max(fmean(rivals or [0]), 0)
        return {value: float(expit(log_odds(p) - eagerness)) for value, p in chances.items()}

    def table(self, memory: Memory, claim: Claim) -> str:
        by_tracks = _sort(memory, claim) == "place" and _measured(memory, claim)
        return "rel_by_geometry" if by_tracks or geometry.decides(claim) else "rel"

    def corrections(self, memory: Memory, claim: Claim) -> Sequence[str]:
        """The ontology's predicates, less those that the pair already has at that time."""
        link = memory.relations[claim.about]
        taken = {
            memory.claim_of("rel", other.id).value
            for other in memory.relations_between(link.subject, link.object)
            if other.id != link.id and other.overlaps(link)
        }
        return [v for v in memory.allowed_values(claim) if v == claim.value or v not in taken]

    def may_reject(self, memory: Memory, claim: Claim, labels: Sequence[Fused]) -> bool:
        if _holds_at_another_time(memory, claim):
            return False
        decided = _measured(memory, claim) and geometry.decides(claim)
        return decided or super().may_reject(memory, claim, labels)


def _measured(memory: Memory, claim: Claim) -> bool:
    return any(item.source == "geometry" for item in memory.evidence_for(claim.id))


def _sort(memory: Memory, claim: Claim) -> str | None:
    """Of its cue, if it has one and two tracks to show it."""
    rule = rule_of(lexicon.predicate(claim.value))
    tracked = all(len(memory.entities[key].boxes) > 1 for key in memory.subjects_of(claim))
    return rule.sort if rule and tracked else None


def _left_to_tracks(memory: Memory, claim: Claim, hosted: bool) -> bool:
    """A small model sees no depth and no motion, and says that whatever is near is held."""
    sort, scored = _sort(memory, claim), claim.prior is not None
    if sort == "place":
        return scored or not hosted
    by_cue = sort in ("grip", "moment") and lexicon.predicate(claim.value).cue is not None
    return by_cue and scored and not hosted


def _holds_at_another_time(memory: Memory, claim: Claim) -> bool:
    """Then its span may be all that is wrong, which a person can mend."""
    link, known = memory.relations[claim.about], lexicon.predicate(claim.value)
    if not (rule_of(known) and (pair := pair_of(memory, None, link))):
        return False
    beside = pair.stage.mask_of([reach_of(memory, link)]) & ~pair.stage.mask_of(
        [(link.start, link.end)]
    )
    return bool((shown(pair, known) & beside).any())


def _rivals(memory: Memory, claim: Claim) -> list[str]:
    """What excludes the claim first, then what else such a pair might be doing."""
    subject, object_ = map(memory.label_of, memory.subjects_of(claim))

    def unlikeliness(name: str) -> tuple[bool, bool, bool]:
        known = lexicon.predicate(name)
        offered = lexicon.is_one_of(object_, known.propose)
        return not known.plausible(subject, object_), not offered, not known.objects

    others = [
        name
        for name in memory.ontology.predicates
        if name != claim.value
        if not ((known := lexicon.predicate(name)).direction or known.empty)
    ]
    excluded = [
        n for n in memory.ontology.excluded_by(claim.value) if not lexicon.predicate(n).empty
    ]
    rivals = [*excluded, *sorted(others, key=unlikeliness)]
    return list(dict.fromkeys(rivals))[:RIVAL_PREDICATES]
