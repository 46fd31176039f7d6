"""Claims with their evidence and the known truth: what fusion is fitted to and taken apart on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..agents.fusion.belief import Fused, fuse, kin_of
from ..agents.method import Method
from ..contracts.authority import VERIFIERS
from ..memory.claims import Claim, Evidence
from ..memory.dependencies import dependency_graph
from ..memory.lexicon import plain
from ..memory.state import Memory
from .cases import Size
from .judging import Judge
from .metrics import auc
from .scorecard import judged_claims

SOURCES = ("detector", "recheck", "geometry", "lexicon")


@dataclass(frozen=True)
class Example:
    claim: Claim
    """With the value that the evidence is about."""
    evidence: tuple[Evidence, ...]
    allowed: tuple[str, ...]
    right: bool
    right_values: tuple[str, ...]
    kin: tuple[str, ...] = ()
    impact: int = 0

    def fused(self, method: Method, without: str = "") -> Fused:
        if method.fusion == "calibrated" and without not in ("", "detector"):
            # Muted and not removed: that a second look was needed is the detector's word.
            muted = {table: row | {without: 0.0} for table, row in method.weights.items()}
            method, without = method.model_copy(update={"weights": muted}), ""
        kept = [
            e for e in self.evidence if without != (e.role if e.source == "model" else e.source)
        ]
        return fuse(self.claim, kept, self.allowed, self.impact, method, self.kin)


def _examined(memory: Memory, claim: Claim) -> tuple[Claim, tuple[Evidence, ...]]:
    evidence = memory.evidence_for(claim.id)
    value = evidence[0].value if evidence else claim.value
    as_seen = claim.model_copy(update={"value": value, "rewrites": 0, "belief": claim.prior or 0.5})
    return as_seen, tuple(item for item in evidence if item.value == value)


def _example(
    memory: Memory, claim: Claim, evidence: tuple[Evidence, ...], right: bool, true: Sequence[str]
) -> Example:
    allowed, wanted = memory.allowed_values(claim), set(map(plain, true))
    return Example(
        claim,
        evidence,
        allowed,
        right,
        tuple(value for value in allowed if plain(value) in wanted),
        kin_of(memory.ontology, claim),
        len(dependency_graph(memory, around=[claim.id]).succ.get(claim.id, ())),
    )


def from_labels(judge: Judge, memory: Memory, size: Size) -> Iterator[Example]:
    for _, now in judged_claims(judge, memory, size):
        claim, evidence = _examined(memory, now)
        labels = (memory.claim_of("label", entity) for entity in memory.subjects_of(claim))
        if claim.type in ("attr", "rel") and not all(map(judge.is_right, labels)):
            continue  # It is verified again once that label is corrected.
        if evidence and (right := judge.is_right(claim)) is not None:
            yield _example(memory, claim, evidence, right, judge.right_values(claim) or ())


def from_answers(memory: Memory) -> Iterator[Example]:
    """What people decided, wherever the agents had looked before them."""
    for now in memory.claims.values():
        claim, evidence = _examined(memory, now)
        if now.locked and any(item.support is not None for item in evidence):
            values = (now.value,) if now.status == "accepted" else ()
            yield _example(memory, claim, evidence, claim.value in values, values)


def contributions(examples: Sequence[Example], method: Method) -> dict[str, dict[str, float]]:
    """For each claim type, the AUC with all the evidence, and with one source of it taken away."""
    table: dict[str, dict[str, float]] = {}
    for type_ in dict.fromkeys(example.claim.type for example in examples):
        mine = [example for example in examples if example.claim.type == type_]
        if len({example.right for example in mine}) < 2:
            continue
        heard = {e.role if e.source == "model" else e.source for x in mine for e in x.evidence}
        table[type_] = {
            f"without {source}" if source else "all": round(
                auc([(example.fused(method, source).belief, example.right) for example in mine]), 3
            )
            for source in ("", *VERIFIERS, *SOURCES)
            if not source or source in heard
        }
    return table
