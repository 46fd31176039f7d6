"""Which doubts about the constructor's own tracks are worth a question."""

from collections.abc import Iterable, Iterator

from ...memory.geometry import area
from ...memory.state import Memory
from ..common.toolkit import Toolkit
from .tracks.findings import Finding


def worth_raising(memory: Memory, kit: Toolkit, found: Iterable[Finding]) -> Iterator[Finding]:
    """Not what the constructor left out for its size, nor the boxes of what may not be there."""
    smallest = kit.method.min_area * memory.footage.width * memory.footage.height

    def matters(finding: Finding) -> bool:
        shown = finding.sightings[0]
        if shown.entity is None:
            return area(shown.box) >= smallest
        existence = memory.claim_of("exist", shown.entity)
        return existence.status == "accepted" or kit.is_firm(existence.prior)

    return (finding for finding in found if memory.header.imported or matters(finding))
