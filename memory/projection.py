"""The scene graph that a memory stands for at present."""

from .claims import Claim
from .scene import (
    Attribute,
    ClaimSummary,
    Entity,
    Keyframe,
    Rejected,
    Relation,
    SceneGraph,
    VideoSize,
)
from .state import Memory

OF_A_DOUBT = {"start", "end", "sightings", "candidates"}


def scene_graph(memory: Memory) -> SceneGraph:
    if not memory.opened:
        return SceneGraph(entities=())
    footage = memory.footage
    entities = {key: _entity(memory, key) for key in memory.entities if stands(memory, key)}
    gone = [key for key in memory.entities if memory.claim_of("exist", key).status == "rejected"]
    relations: list[Relation] = []
    refused: list[Relation] = []
    for link in memory.relations.values():
        claim = memory.claim_of("rel", link.id)
        relation = Relation(**dict(link), predicate=claim.value, score=claim.prior)
        if memory.status_of(claim) == "rejected":
            refused.append(relation)
        elif {link.subject, link.object} <= entities.keys():
            relations.append(relation)
    rejected = Rejected(
        entities=tuple(_entity(memory, key) for key in gone), relations=tuple(refused)
    )
    # Doubts come and go, so their place in the table would differ after an undo.
    claims = sorted(memory.claims.values(), key=lambda claim: claim.id if claim.sightings else "")
    return SceneGraph(
        video=VideoSize(width=footage.width, height=footage.height, frames=footage.frames),
        keyframes=tuple(Keyframe(frame=f, time=footage.time_of(f)) for f in footage.keyframes),
        entities=tuple(entities.values()),
        relations=tuple(relations),
        claims=tuple(_summary(memory, claim) for claim in claims),
        rejected=rejected if gone or refused else None,
    )


def stands(memory: Memory, entity: str) -> bool:
    status = memory.claim_of("exist", entity).status
    # A verifier may only flag, so what it proposes enters the graph once someone accepts it.
    return status == "accepted" if memory.entities[entity].proposed else status != "rejected"


def _entity(memory: Memory, key: str) -> Entity:
    track = memory.entities[key]
    return Entity(
        id=key,
        score=track.score,
        # Those of a merged entity are another's now.
        boxes=() if memory.merged_into(key) else tuple(track.boxes.with_masks()),
        label=memory.label_of(key),
        attributes=tuple(
            Attribute(name=claim.name or "", value=claim.value)
            for claim in memory.claims_of("attr", key)
            if claim.status != "rejected"
        ),
    )


def _summary(memory: Memory, claim: Claim) -> ClaimSummary:
    fields = {name: value for name, value in claim if claim.sightings or name not in OF_A_DOUBT}
    if (status := memory.status_of(claim)) != claim.status:
        fields |= {"status": status, "own_status": claim.status}
    return ClaimSummary.model_validate(fields)
