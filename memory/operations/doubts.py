"""A doubt is a claim that a verifier proposes, with the repair that each answer leads to."""

import hashlib
import json
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt

from ..blobs import Blobs
from ..claims import Claim, Sighted
from ..coverage import SWEEP, Coverage, Sweep
from ..draft import Draft
from ..errors import InputError
from ..kinds import SightedKind, kind_named
from ..ontology import Name
from ..scene import Chance
from .base import BaseOperation, require_live_entity, require_span
from .decisions import Reject, Rewrite
from .identity import Merge, Split
from .ranges import Fill, RemoveBoxes, SetBoxes, Swap, Trim
from .structure import AddAttribute, AddEntity, AddRelation, SetSpan

Repair = Annotated[
    SetBoxes | RemoveBoxes | Trim | Fill | Swap | Split | Merge
    | AddEntity | AddAttribute | AddRelation | SetSpan | Reject | Rewrite,
    Field(discriminator="op"),
]  # fmt: skip


class ProposeClaim(BaseOperation):
    """It changes nothing in the graph. One that is open already gets the new chances."""

    op: Literal["propose_claim"] = "propose_claim"
    kind: str
    name: Name | None = None
    """Which sort of error is suspected."""
    value: Name = "yes"
    start: NonNegativeInt
    end: NonNegativeInt
    sightings: tuple[Sighted, ...] = Field(min_length=1)
    belief: Chance = 0.5
    """That what is asked is true."""
    risk: Chance = 0.5
    """That the graph is wrong here."""
    priority: float = 0.5
    candidates: tuple[str, ...] = ()
    """Its answers besides yes and no."""
    repairs: dict[str, tuple[Repair, ...]] = {}
    """By answer."""
    digest: str | None = None
    """As it is stored, this stands for `repairs`."""

    @property
    def claim(self) -> str:
        """Made from what a person is shown: the same doubt keeps its id, and no other gets it."""
        shown = self.model_dump_json(include={"kind", "value", "start", "end", "sightings"})
        return "d" + hashlib.blake2b(shown.encode(), digest_size=4).hexdigest()

    def by_reference(self, blobs: Blobs) -> Self:
        if not self.repairs:
            return self
        content = json.dumps(self.model_dump(mode="json")["repairs"]).encode()
        return self.model_copy(update={"repairs": {}, "digest": blobs.put(content)})

    def apply(self, draft: Draft) -> None:
        if not isinstance(kind_named(self.kind), SightedKind):
            raise InputError(f"a claim of the kind {self.kind!r} cannot be proposed")
        require_span(draft, self.start, self.end)
        entities = [seen.entity for seen in self.sightings if seen.entity]
        for entity in entities:
            require_live_entity(draft, entity)
        known = draft.claims.get(self.claim)
        if known and known.locked:
            raise InputError(f"{known.id} has been answered")
        claim = Claim(
            **self.model_dump(include=set(Claim.model_fields) - {"repairs"}),
            id=self.claim,
            type=self.kind,
            about=entities[0] if entities else "video",
            repairs=self.by_reference(draft.blobs).digest,
        )
        draft.put("claims", claim.id, claim.to_json())


class Withdraw(BaseOperation):
    """Take back proposed claims that no longer fit, and that nobody has answered."""

    op: Literal["withdraw"] = "withdraw"
    claims: tuple[str, ...]

    def apply(self, draft: Draft) -> None:
        for claim in map(draft.claims.named, self.claims):
            if claim.locked or not claim.sightings:
                raise InputError(f"{claim.id} is no open proposal")
            draft.put("evidence", claim.id, None)
            draft.put("claims", claim.id, None)


class ScheduleSweep(BaseOperation):
    """Have the verifiers go over the tracks, once no claim is due."""

    op: Literal["schedule_sweep"] = "schedule_sweep"
    sweep: Sweep

    def apply(self, draft: Draft) -> None:
        new = self.sweep
        if old := draft.sweep:
            new = Sweep(start=min(old.start, new.start), end=max(old.end, new.end))
        draft.put("coverage", SWEEP, new.to_json())


class Cover(BaseOperation):
    """Say which frames have been checked for one sort of error."""

    op: Literal["cover"] = "cover"
    coverage: Coverage

    def apply(self, draft: Draft) -> None:
        draft.put("coverage", f"for {self.coverage.check}", self.coverage.to_json())


class EndSweep(BaseOperation):
    op: Literal["end_sweep"] = "end_sweep"

    def apply(self, draft: Draft) -> None:
        draft.put("coverage", SWEEP, None)
