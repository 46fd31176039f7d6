"""The kinds of claim, one file each, and the table that finds a claim's kind."""

from ..claims import Claim
from ..errors import ImpactCycleError
from .attribute import AttributeKind
from .base import Kind, SightedKind
from .box import BoxKind
from .existence import ExistenceKind
from .identity import IdentityKind
from .label import LabelKind
from .missing import MissingKind
from .relation import RelationKind
from .span import SpanKind

__all__ = ["KINDS", "Kind", "SightedKind", "add_kind", "kind_named", "kind_of"]

_OF_THE_GRAPH = ExistenceKind(), LabelKind(), AttributeKind(), RelationKind()
_DOUBTS = IdentityKind(), BoxKind(), MissingKind(), SpanKind()
KINDS: dict[str, Kind] = {kind.name: kind for kind in (*_OF_THE_GRAPH, *_DOUBTS)}


def add_kind(kind: SightedKind) -> None:
    if type(KINDS.setdefault(kind.name, kind)) is not type(kind):
        raise ImpactCycleError(f"there is already a kind of claim named {kind.name!r}")


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        # Not an InputError: the reducer would log it as a refusal, and read on without the claim.
        raise ImpactCycleError(
            f"the session has claims of the kind {name!r}: import the module that registers it"
        )
    return KINDS[name]


def kind_of(claim: Claim) -> Kind:
    return kind_named(claim.type)
