"""Whether a claim is right, by people's labels and never by a model's judgement."""

from dataclasses import dataclass
from itertools import takewhile

from ..contracts.authority import VERIFIERS
from ..memory.claims import PRESENT, Claim
from ..memory.kinds import kind_of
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
        truths = {
            "exist": self._presence,
            "label": self._labels,
            "attr": self._attributes,
            "rel": self._predicates,
        }
        ends = [self.twins.get(key) for key in self.initial.subjects_of(claim)]
        found = [end for end in ends if end]
        if claim.type not in truths or (kind_of(claim).falls_with_subjects and found != ends):
            return None
        return truths[claim.type](claim, found)

    def _presence(self, claim: Claim, twins: list[Entity]) -> list[str] | None:
        # Without boxes, an unmatched entity may be a second sight of a labelled one.
        exhaustive = self.case.complete and self.case.has_boxes
        return [PRESENT] if twins else [] if exhaustive or self.seeded else None

    def _labels(self, claim: Claim, twins: list[Entity]) -> list[str] | None:
        return [twins[0].label]

    def _attributes(self, claim: Claim, twins: list[Entity]) -> list[str] | None:
        return [a.value for a in twins[0].attributes if a.name == claim.name] or None

    def _predicates(self, claim: Claim, twins: list[Entity]) -> list[str] | None:
        link, ends = self.initial.relations[claim.about], [twin.id for twin in twins]
        relations = self.case.truth.relations
        return [
            r.predicate for r in relations if [r.subject, r.object] == ends and r.overlaps(link)
        ]

    def seeded_error(self, claim: Claim) -> str | None:
        return (self.seeded or {}).get((claim.type, claim.about, claim.name))

    def is_right(self, claim: Claim) -> bool | None:
        if claim.id not in self.initial.claims or (values := self.right_values(claim)) is None:
            return None
        if plain(claim.value) in map(plain, values):
            return True
        if kind_of(claim).single_valued or not self.initial.allowed_values(claim):
            return False
        # Where several values can hold, as predicates do, an absent one is no negative. Only one
        # that was seeded is known to be false.
        as_seeded = self.seeded_error(claim) and claim.value == self.initial.claims[claim.id].value
        return False if as_seeded else None

    def stands_wrong(self, memory: Memory, claim: Claim) -> bool:
        return memory.status_of(claim) != "rejected" and self.is_right(claim) is False
