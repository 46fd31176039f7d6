"""Operations that set a session up."""

from difflib import get_close_matches
from typing import Literal, Self

from pydantic import JsonValue

from ..blobs import Blobs
from ..boxes import Boxes, StoredRun
from ..claims import PRESENT, Claim
from ..draft import Draft, decompose
from ..errors import InputError
from ..footage import Footage
from ..header import Original
from ..kinds import kind_of
from ..ontology import Ontology
from ..record import Json
from ..scene import Entity, Rejected, SceneGraph
from .base import BaseOperation
from .decisions import Schedule
from .exported_claims import add_claims

MOST_SUGGESTED = 4
SEEN_BETTER = "to be checked again: a later window shows it better"


class Open(BaseOperation):
    """Give a new memory its video, ontology and settings."""

    op: Literal["open"] = "open"
    footage: Footage
    ontology: Ontology
    settings: dict[str, JsonValue]
    imported: bool = False
    """Whether the graph comes from the user's file."""
    original: Original | None = None
    warnings: tuple[str, ...] = ()
    session: str | None = None

    def by_reference(self, blobs: Blobs) -> Self:
        original = self.original and self.original.by_reference(blobs)
        return self.model_copy(update={"original": original})

    def apply(self, draft: Draft) -> None:
        if draft.opened:
            raise InputError("the session already has its video")
        fields = self.by_reference(draft.blobs).model_dump(mode="json", exclude={"op", "reason"})
        draft.put("header", "session", fields | {"unread_keyframes": list(self.footage.keyframes)})


Parts = tuple[tuple[Literal["entity", "relation"], str], ...]


class Initialise(BaseOperation):
    """Add what some keyframes show. An id that is already there is continued, not replaced."""

    op: Literal["initialise"] = "initialise"
    graph: SceneGraph
    keyframes: tuple[int, ...]
    unseen: Parts = ()
    """What lies wholly past the video's end. It is kept, and waits for no verification."""
    strangers: Parts = ()
    """What has a label or predicate that the ontology lacks. Only a person can judge that."""
    tracks: dict[str, list[StoredRun]] = {}
    """By entity. They stand in for the graph's own boxes."""

    def by_reference(self, blobs: Blobs) -> Self:
        def bare(entities: tuple[Entity, ...]) -> dict[str, tuple[Entity, ...]]:
            return {"entities": tuple(e.model_copy(update={"boxes": ()}) for e in entities)}

        rejected = self._rejected()
        entities = self.graph.entities + rejected.entities
        tracks = {e.id: Boxes.of(e.boxes, blobs).stored() for e in entities if e.boxes}
        kept = self.graph.rejected and rejected.model_copy(update=bare(rejected.entities))
        graph = self.graph.model_copy(update={**bare(self.graph.entities), "rejected": kept})
        return self.model_copy(update={"graph": graph, "tracks": self.tracks | tracks})

    def apply(self, draft: Draft) -> None:
        if draft.built or not draft.opened:
            raise InputError("the memory can be initialised only while it is being built")
        claims: list[Json] = []
        tracks = self.by_reference(draft.blobs).tracks
        for entity in self.graph.entities:
            boxes = Boxes(tracks.get(entity.id, ()), draft.blobs)
            if entity.id in draft.entities:
                claims += _continue(draft, entity, boxes)
            else:
                claims += draft.add_entity(entity, boxes)
        for relation in self.graph.relations:
            if relation.id in draft.relations:
                draft.update("relations", relation.id, end=relation.end)
            else:
                claims.append(draft.add_relation(relation))
        add_claims(draft, self.graph, claims, self._add_rejected(draft, tracks))
        unseen = set(self.unseen)
        for key, row in list(draft.stored["claims"].items()) if unseen else ():
            kind = "relation" if row["type"] == "rel" else "entity"
            if (kind, row["about"]) in unseen and row["due"]:
                draft.update("claims", key, due=0, reason="it lies past the end of the video")
        for part, key in self.strangers:
            _ask_about_name(draft, draft.claim_of("label" if part == "entity" else "rel", key))
        read = set(self.keyframes)
        unread = [frame for frame in draft.header.unread_keyframes if frame not in read]
        draft.update("header", "session", unread_keyframes=unread)

    def _add_rejected(self, draft: Draft, tracks: dict[str, list[StoredRun]]) -> list[Json]:
        """Gives their claims. What the user has put back into the graph is not rejected."""
        rejected, claims = self._rejected(), []
        for entity in rejected.entities:
            claims += draft.add_entity(entity, Boxes(tracks.get(entity.id, ()), draft.blobs))
        for relation in rejected.relations:
            if {relation.subject, relation.object} <= draft.entities.keys():
                claims.append(draft.add_relation(relation))
        return claims

    def _rejected(self) -> Rejected:
        """Only what a claim says is rejected, so that nothing returns to the graph unasked."""
        graph, given = self.graph, self.graph.rejected or Rejected()
        said = {(c.type, c.about, c.value) for c in graph.claims if c.status == "rejected"}
        said -= {("exist", entity.id, PRESENT) for entity in graph.entities}
        taken = {relation.id for relation in graph.relations}
        return Rejected(
            entities=tuple(e for e in given.entities if ("exist", e.id, PRESENT) in said),
            relations=tuple(
                r
                for r in given.relations
                if ("rel", r.id, r.predicate) in said and r.id not in taken
            ),
        )


def _ask_about_name(draft: Draft, claim: Claim) -> None:
    if not claim.locked and claim.status != "rejected":
        known, what = draft.allowed_values(claim), kind_of(claim).values_name(claim)
        draft.update(
            "claims",
            claim.id,
            status="escalated",
            due=0,
            priority=1.0,
            candidates=get_close_matches(claim.value, known, MOST_SUGGESTED, cutoff=0),
            reason=f"{claim.value!r} is not among the ontology's {what}",
        )


def _continue(draft: Draft, entity: Entity, boxes: Boxes) -> list[Json]:
    """Gives the claims that are new. A first glimpse at the picture's edge must not fix a score."""
    earlier = draft.entities[entity.id]
    draft.put_boxes(entity.id, boxes.over(earlier.boxes))
    if entity.score is not None and entity.score > (earlier.score or 0):
        draft.update("entities", entity.id, score=entity.score)
        for claim in (draft.claim_of("exist", entity.id), draft.claim_of("label", entity.id)):
            if claim.due and not claim.locked:
                draft.update("claims", claim.id, prior=entity.score, belief=entity.score)
            elif not claim.locked and claim.status != "accepted":
                draft.update("claims", claim.id, prior=entity.score)
                Schedule(claims=(claim.id,), afresh=True, reason=SEEN_BETTER).apply(draft)
    described = {claim.name for claim in draft.claims_of("attr", entity.id)}
    return [c for c in decompose(entity, boxes) if "name" in c and c["name"] not in described]


class Warn(BaseOperation):
    """Say in the session's status what an agent could not do."""

    op: Literal["warn"] = "warn"
    warnings: tuple[str, ...]

    def apply(self, draft: Draft) -> None:
        warnings = list(dict.fromkeys([*draft.header.warnings, *self.warnings]))
        draft.update("header", "session", warnings=warnings)


class Configure(BaseOperation):
    """Change some of the session's settings."""

    op: Literal["configure"] = "configure"
    settings: dict[str, JsonValue]

    def apply(self, draft: Draft) -> None:
        current = draft.header.settings
        draft.note(before={name: current.get(name) for name in self.settings}, after=self.settings)
        draft.update("header", "session", settings=current | self.settings)
