"""What a person would say of a claim, from labels alone. It never sees a question's answer."""

from dataclasses import dataclass
from typing import Self

from ..memory import lexicon
from ..memory.claims import PRESENT, Claim
from ..memory.scene import Link, Relation
from .judging import Judge
from .relations.moving import span_iou
from .relations.trials import MENDED
from .runs import Run

JUDGED = "exist", "label", "attr", "rel", "span"
"""It has no word on a track's boxes or ids, so those are neither asked nor counted as claims."""


@dataclass(frozen=True)
class Oracle(Judge):
    """Also judges spans, and a truth without boxes, where only labels tell things apart."""

    @classmethod
    def after(cls, run: Run) -> Self:
        return cls(run.judge.case, run.verified, run.judge.twins, None)

    def is_right(self, claim: Claim) -> bool | None:
        if claim.type != "span":
            return super().is_right(claim)
        link = self.initial.relations.get(claim.name or "")
        if not link or not (true := self._true_relations(link)):
            return None
        return any(span_iou(relation, link) >= MENDED for relation in true)

    def right_values(self, claim: Claim) -> list[str] | None:
        if claim.type == "rel":
            return [claim.value] * bool(self._true_relations(self.initial.relations[claim.about]))
        if self.case.has_boxes or claim.type not in ("exist", "label"):
            return super().right_values(claim)
        meant = list(dict.fromkeys(self._may_be(claim.about).values()))
        if not self.case.complete and self.initial.label_of(claim.about) not in meant:
            return None
        if claim.type == "exist":
            return [PRESENT] * bool(meant)
        return meant if len(meant) < 2 else None

    def _may_be(self, entity: str) -> dict[str, str]:
        """True entities, with their labels. In a video of one child, an `adult` is that child."""
        if self.case.has_boxes:
            return {twin.id: twin.label} if (twin := self.twins.get(entity)) else {}
        label, true = self.initial.label_of(entity), self.case.truth.entities
        kin = self.initial.ontology.group_of(label)
        same = {e.id: e.label for e in true if e.label == label}
        return same or {e.id: e.label for e in true if e.label in kin}

    def _true_relations(self, link: Link) -> list[Relation]:
        predicate = lexicon.canonical(self.initial.claim_of("rel", link.id).value)
        return [
            true
            for true in self.case.truth.relations
            if true.subject in self._may_be(link.subject)
            and true.object in self._may_be(link.object)
            and lexicon.canonical(true.predicate) == predicate
            and true.overlaps(link)
        ]
