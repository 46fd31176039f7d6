"""What nobody has accepted or rejected yet, and the graph without it."""

from dataclasses import dataclass
from typing import Self

from ..memory.claims import SPOT_CHECK, Claim
from ..memory.doubts import doubts_in
from ..memory.scene import SceneGraph
from ..memory.state import Memory

OPEN = ("unverified", "escalated")
ABOUT_PLACE = ("box", "missing")
"""The doubts that make a single picture's boxes doubtful. One about identity does not."""


@dataclass(frozen=True)
class Undecided:
    entities: frozenset[str]
    """Not rejected, and not accepted both as being there and under their label."""
    relations: frozenset[str]
    doubts: tuple[Claim, ...]

    @classmethod
    def of(cls, memory: Memory) -> Self:
        def status(kind: str, about: str) -> str:
            return memory.status_of(memory.claim_of(kind, about))

        entities = (
            key
            for key in memory.entities
            if status("exist", key) != "rejected"
            and {status("exist", key), status("label", key)} != {"accepted"}
        )
        relations = (key for key in memory.relations if status("rel", key) in OPEN)
        doubts = (c for c in doubts_in(memory) if c.status in OPEN and c.name != SPOT_CHECK)
        return cls(frozenset(entities), frozenset(relations), tuple(doubts))

    def removed_from(self, graph: SceneGraph) -> SceneGraph:
        accepted = [c for c in graph.claims if c.status == "accepted" and not c.sightings]
        held = {(c.about, c.name, c.value) for c in accepted if c.type == "attr"}
        entities = {
            e.id: e.model_copy(
                update={
                    "attributes": tuple(a for a in e.attributes if (e.id, a.name, a.value) in held)
                }
            )
            for e in graph.entities
            if e.id not in self.entities
        }
        relations = {
            r.id: r
            for r in graph.relations
            if r.id not in self.relations and {r.subject, r.object} <= entities.keys()
        }
        claims = (c for c in accepted if c.about in (relations if c.type == "rel" else entities))
        return graph.model_copy(
            update={
                "entities": tuple(entities.values()),
                "relations": tuple(relations.values()),
                "claims": tuple(claims),
                "rejected": None,
            }
        )
