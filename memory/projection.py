"""The scene graph that a memory stands for at present."""

from .scene import Attribute, ClaimSummary, Entity, Keyframe, Relation, SceneGraph, VideoSize
from .state import Memory


def scene_graph(memory: Memory) -> SceneGraph:
    if not memory.opened:
        return SceneGraph(entities=())
    footage = memory.footage
    entities = {
        key: Entity(
            id=key,
            score=track.score,
            boxes=tuple(track.boxes),
            label=memory.label_of(key),
            attributes=tuple(
                Attribute(name=claim.name or "", value=claim.value)
                for claim in memory.claims_of("attr", key)
                if claim.status != "rejected"
            ),
        )
        for key, track in memory.entities.items()
        if _stands(memory, key)
    }
    relations = tuple(
        Relation(**dict(link), predicate=claim.value, score=claim.prior)
        for link in memory.relations.values()
        if (claim := memory.claim_of("rel", link.id)).status != "rejected"
        and {link.subject, link.object} <= entities.keys()
    )
    return SceneGraph(
        video=VideoSize(width=footage.width, height=footage.height, frames=footage.frames),
        keyframes=tuple(Keyframe(frame=f, time=footage.time_of(f)) for f in footage.keyframes),
        entities=tuple(entities.values()),
        relations=relations,
        claims=tuple(
            ClaimSummary.model_validate(dict(claim) | {"status": memory.status_of(claim)})
            for claim in memory.claims.values()
        ),
    )


def _stands(memory: Memory, entity: str) -> bool:
    status = memory.claim_of("exist", entity).status
    # A verifier may only flag, so what it proposes enters the graph once someone accepts it.
    return status == "accepted" if memory.entities[entity].proposed else status != "rejected"
