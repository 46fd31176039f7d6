"""Whether a claim is right, by people's labels and never by a model's judgement."""

from dataclasses import dataclass
from itertools import takewhile

from ..contracts.authority import VERIFIERS
from ..memory.claims import PRESENT, Claim
from ..memory.lexicon import plain
from ..memory.projection import scene_graph
from ..memory.provenance import replay
from ..memory.scene import Entity
from ..memory.state import Memory
from .cases import Case
from .matching import match_entities
from .seeding import Key


def memory_before(memory: Memory, *roles: str) -> Memory:
    """The memory as it was until one of these roles first wrote to it."""
    log = list(takewhile(lambda entry: entry["role"] not in roles, memory.entries))
    return Memory(memory.stored | replay(log) | {"log": log, "revision": log[-1]["revision"]})


@dataclass(frozen=True)
class Judge:
    case: Case
    initial: Memory
    twins: dict[str, Entity]
    """The truth's entity for each of the memory's that has one."""
    seeded: dict[Key, str] | None
    """None when the constructor made the graph."""

    @classmethod
    def of(cls, case: Case, memory: Memory, seeded: dict[Key, str] | None) -> "Judge":
        initial = memory_before(memory, *VERIFIERS, "arbitration", "human_supervisor")
        twins = {entity.id: entity for entity in case.truth.entities}
        if seeded is None:
            twins = match_entities(scene_graph(initial).entities, case.truth.entities)
        return cls(case, initial, twins, seeded)

    def right_values(self, claim: Claim) -> list[str] | None:
        """The values that the labels vouch for. None if they are silent on this claim."""
        truth = self.case.truth
        ends = [self.twins.get(key) for key in self.initial.subjects_of(claim)]
        if claim.type == "exist":
            # Without boxes, an unmatched entity may be a second sight of a labelled one.
            exhaustive = self.case.complete and self.case.has_boxes
            return [PRESENT] if ends[0] else [] if exhaustive or self.seeded else None
        subject, object_ = ends[0], ends[-1]
        if subject is None or object_ is None:
            return None
        if claim.type == "label":
            return [subject.label]
        if claim.type == "attr":
            return [a.value for a in subject.attributes if a.name == claim.name] or None
        link = self.initial.relations[claim.about]
        return [
            r.predicate
            for r in truth.relations
            if (r.subject, r.object) == (subject.id, object_.id) and r.overlaps(link)
        ]

    def seeded_error(self, claim: Claim) -> str | None:
        return (self.seeded or {}).get((claim.type, claim.about, claim.name))

    def is_right(self, claim: Claim) -> bool | None:
        if claim.id not in self.initial.claims or (values := self.right_values(claim)) is None:
            return None
        if plain(claim.value) in map(plain, values):
            return True
        if claim.type != "rel":
            return False
        # An absent relation is no negative. Only one that was seeded is known to be false.
        as_seeded = self.seeded_error(claim) and claim.value == self.initial.claims[claim.id].value
        return False if as_seeded else None

    def stands_wrong(self, memory: Memory, claim: Claim) -> bool:
        return memory.status_of(claim) != "rejected" and self.is_right(claim) is False
