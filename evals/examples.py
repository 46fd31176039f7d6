"""Claims with their evidence and the known truth: what fusion is fitted to and taken apart on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import get_args

from ..agents.evidence.registry import check_of, dossier_of
from ..agents.fusion.belief import Fused, fuse
from ..agents.fusion.dossier import Dossier
from ..agents.fusion.signals import signal_name
from ..agents.method import Method, Signal
from ..memory.claims import Claim
from ..memory.dependencies import dependency_graph
from ..memory.kinds import kind_of
from ..memory.lexicon import plain
from ..memory.state import Memory
from .cases import Size
from .judging import Judge
from .metrics import auc
from .scorecard import judged_claims


@dataclass(frozen=True)
class Example:
    dossier: Dossier
    """Its claim has the value that the evidence is about."""
    right: bool
    right_values: tuple[str, ...]
    rejectable: bool = True
    """Whether the arbiter ever rejects such a claim."""

    def fused(self, method: Method, without: str = "") -> Fused:
        dossier = self.dossier
        if method.fusion == "calibrated" and without not in ("", "detector"):
            # Muted and not removed: that a second look was needed is the detector's word.
            muted = {dossier.table: method.weights_of(dossier.table) | {without: 0.0}}
            return fuse(dossier, method.model_copy(update={"weights": muted}))
        kept = tuple(item for item in dossier.evidence if signal_name(item) != without)
        return fuse(replace(dossier, evidence=kept), method)


def _examined(memory: Memory, claim: Claim) -> Dossier:
    evidence = memory.evidence_for(claim.id)
    value = evidence[0].value if evidence else claim.value
    as_seen = claim.model_copy(update={"value": value, "rewrites": 0, "belief": claim.prior or 0.5})
    impact = len(dependency_graph(memory, around=[claim.id]).succ.get(claim.id, ()))
    return replace(
        dossier_of(memory, as_seen, impact),
        evidence=tuple(item for item in evidence if item.value == value),
        allowed=memory.allowed_values(claim),
    )


def _example(dossier: Dossier, right: bool, true: Sequence[str]) -> Example:
    wanted = set(map(plain, true))
    values = tuple(value for value in dossier.allowed if plain(value) in wanted)
    return Example(dossier, right, values, check_of(dossier.claim).rejectable)


def from_labels(judge: Judge, memory: Memory, size: Size) -> Iterator[Example]:
    for _, now in judged_claims(judge, memory, size):
        dossier = _examined(memory, now)
        claim, premises = dossier.claim, kind_of(now).premises(memory, now)
        labels = (memory.claim_of("label", entity) for entity in memory.subjects_of(claim))
        if not all(judge.is_right(label) for label in labels if label in premises):
            continue  # It is verified again once that label is corrected.
        if dossier.evidence and (right := judge.is_right(claim)) is not None:
            yield _example(dossier, right, judge.right_values(claim) or ())


def from_answers(memory: Memory) -> Iterator[Example]:
    """What people decided, wherever the agents had looked before them."""
    # The arbiter never decides a claim that has a repair, so those teach it nothing.
    for now in (claim for claim in memory.claims.values() if claim.locked and not claim.repairs):
        dossier = _examined(memory, now)
        if any(item.support is not None for item in dossier.evidence):
            values = (now.value,) if now.status == "accepted" else ()
            yield _example(dossier, dossier.claim.value in values, values)


def contributions(examples: Sequence[Example], method: Method) -> dict[str, dict[str, float]]:
    """For each claim type, the AUC with all the evidence, and with one source of it taken away."""
    by_type: dict[str, list[Example]] = {}
    for example in examples:
        by_type.setdefault(example.dossier.claim.type, []).append(example)
    table: dict[str, dict[str, float]] = {}
    for type_, mine in by_type.items():
        if len({example.right for example in mine}) < 2:
            continue
        heard = {signal_name(item) for example in mine for item in example.dossier.evidence}
        table[type_] = {
            f"without {source}" if source else "all": round(
                auc([(example.fused(method, source).belief, example.right) for example in mine]), 3
            )
            for source in ("", *(name for name in get_args(Signal) if name in heard))
        }
    return table
