"""Operations that set a session up."""

from difflib import get_close_matches
from typing import Literal, Self

from pydantic import JsonValue

from ..blobs import Blobs
from ..boxes import Boxes, StoredRun
from ..claims import Claim
from ..draft import Draft, decompose
from ..errors import InputError
from ..footage import Footage
from ..header import Original
from ..kinds import kind_of
from ..ontology import Ontology
from ..record import Json
from ..scene import ClaimSummary, Entity, SceneGraph
from .base import BaseOperation

MOST_SUGGESTED = 4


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
        entities = self.graph.entities
        tracks = {e.id: Boxes.of(e.boxes, blobs).stored() for e in entities if e.boxes}
        bare = tuple(entity.model_copy(update={"boxes": ()}) for entity in entities)
        graph = self.graph.model_copy(update={"entities": bare})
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
        self._add_claims(draft, claims)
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

    def _add_claims(self, draft: Draft, claims: list[Json]) -> None:
        """A graph that was exported before keeps its claims' ids, and what people decided."""
        exported: dict[tuple[object, ...], ClaimSummary] = {
            (c.type, c.about, c.name, c.value): c
            for c in self.graph.claims
            if c.status != "rejected" and c.id not in draft.claims
        }
        pairs = [
            (exported.pop((c["type_"], c["about"], c.get("name"), c["value"]), None), c)
            for c in claims
        ]
        # Known ids first, so that no new id takes one of them.
        for known, claim in sorted(pairs, key=lambda pair: pair[0] is None):
            draft.add_claim(known=known, **claim)


def _ask_about_name(draft: Draft, claim: Claim) -> None:
    if not claim.locked:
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
            if not claim.locked:
                draft.update("claims", claim.id, prior=entity.score, belief=entity.score)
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
