"""The names with which a kind of claim, a model or a format is added. See docs/extending.md."""

from .agents.evidence.check import Check, Inquiry
from .agents.evidence.registry import register_kind
from .backends.profiles import Profile
from .backends.protocols import Answer, Detection, Probe, Reply, Usage
from .backends.segmenting import Pointing
from .formats.format import Format
from .formats.registry import register_format
from .memory.claims import Sighted
from .memory.kinds import SightedKind
from .memory.masks import Mask
from .memory.operations import ProposeClaim

__all__ = [
    "Answer",
    "Check",
    "Detection",
    "Format",
    "Inquiry",
    "Mask",
    "Pointing",
    "Probe",
    "Profile",
    "ProposeClaim",
    "Reply",
    "Sighted",
    "SightedKind",
    "Usage",
    "register_format",
    "register_kind",
]
