"""What a verifier may write: evidence and proposals. Neither changes the scene graph."""

from typing import Literal

from ..claims import TAUGHT, Evidence
from ..draft import Draft
from ..errors import InputError
from ..scene import Entity
from .base import BaseOperation


class AddEvidence(BaseOperation):
    op: Literal["evidence"] = "evidence"
    evidence: Evidence

    def apply(self, draft: Draft) -> None:
        claim, role = draft.claims.named(self.evidence.claim), self.evidence.role
        row = self.evidence.to_json()
        earlier = draft.stored["evidence"].get(claim.id, {}).get(role, [])
        if self.evidence.source in TAUGHT:  # The store's latest word replaces its earlier one.
            earlier = [item for item in earlier if item["source"] not in TAUGHT]
        if row not in earlier:
            draft.update("evidence", claim.id, **{role: [*earlier, row]})
        draft.note(
            claim=claim.id,
            before=claim.value,
            after=claim.value,
            reason=self.evidence.reason,
            evidence=row,
        )


class Propose(BaseOperation):
    """Suggest a missed object. It is verified like any other, and stays out until accepted."""

    op: Literal["propose"] = "propose"
    entity: Entity

    def apply(self, draft: Draft) -> None:
        if self.entity.id in draft.entities:
            raise InputError(f"there is already an entity {self.entity.id!r}")
        for claim in draft.add_entity(self.entity):
            draft.add_claim(**claim)
        draft.update("entities", self.entity.id, proposed=True)
