"""The check of each kind of claim."""

from collections.abc import Iterator
from typing import assert_never, get_args

from ...memory.claims import Claim, ClaimType
from ...memory.kinds import SightedKind, add_kind, kind_of
from ...memory.state import Memory
from ..fusion.dossier import Dossier
from .attribute import AttributeCheck
from .boxes.sweeps import BoxCheck, MissingCheck
from .check import Check
from .existence import ExistenceCheck
from .label import LabelCheck
from .relation import RelationCheck
from .spans.check import SpanCheck
from .tracks.check import IdentityCheck


def _built_in(type_: ClaimType) -> Check:
    match type_:
        case "exist":
            return ExistenceCheck()
        case "label":
            return LabelCheck()
        case "attr":
            return AttributeCheck()
        case "rel":
            return RelationCheck()
        case _:
            assert_never(type_)


_CHECKS: dict[str, Check] = {type_: _built_in(type_) for type_ in get_args(ClaimType)}
_CHECKS |= {check.kind: check for check in (IdentityCheck(), BoxCheck(), MissingCheck())}
_CHECKS[SpanCheck.kind] = SpanCheck()


def register_kind(kind: SightedKind, check: Check) -> None:
    """Add a kind of claim to this process. Whatever opens its sessions must do so too."""
    add_kind(kind)
    _CHECKS[kind.name] = check


def checks() -> Iterator[Check]:
    return iter(_CHECKS.values())


def check_of(claim: Claim) -> Check:
    if claim.type not in _CHECKS:
        raise TypeError(f"the kind {claim.type!r} has no check: add both with register_kind")
    return _CHECKS[claim.type]


def dossier_of(memory: Memory, claim: Claim, impact: int = 0) -> Dossier:
    check = check_of(claim)
    return Dossier(
        claim=claim,
        evidence=tuple(memory.evidence_for(claim.id)),
        allowed=tuple(check.corrections(memory, claim)),
        impact=impact,
        base_table=check.table(memory, claim),
        single_valued=kind_of(claim).single_valued,
        kin=check.kin(memory, claim),
        stakes=check.stakes,
    )
