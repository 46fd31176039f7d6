"""Open-vocabulary proposals from a hosted vision model."""

from collections.abc import Sequence
from contextlib import suppress

from pydantic import Field, ValidationError

from ...memory.errors import BackendError
from ...memory.geometry import Box, rounded, size
from ...memory.record import Record
from ...prompts import prompt
from ...video.pictures import to_jpeg
from ...video.reader import Pixels
from ..protocols import Detection, Usage
from .client import HostedClient, list_schema
from .request import compact, fitted

ATTEMPTS = 2
SCHEMA = list_schema(
    "objects",
    {
        "label": {"type": "string"},
        # The name that Gemini was trained on.
        "box_2d": {"type": "array", "items": {"type": "integer"}},
        "confidence": {"type": "number"},
    },
)


class Row(Record):
    label: str = Field(min_length=1)
    box_2d: Box
    confidence: float = Field(ge=0, le=1)


class HostedDetector:
    open_vocabulary = True

    def __init__(self, client: HostedClient) -> None:
        self.name = client.name
        self._client = client

    def detect(self, picture: Pixels, labels: Sequence[str]) -> tuple[list[Detection], Usage]:
        """Raises if the reply is unusable: finding nothing would pass for an empty scene."""
        order = self._client.provider.box_order
        parts: list[str | bytes] = [
            prompt("hosted_objects", box_order=order),
            to_jpeg(fitted(picture)),
            compact({"labels": list(dict.fromkeys(labels))}),
        ]
        for _ in range(ATTEMPTS):
            completion = self._client.complete(parts, SCHEMA)
            found = [d for row in completion.rows if (d := self._detection(row, picture))]
            if not completion.failure and (found or not completion.rows):
                return found, Usage()
        raise BackendError(
            f"{self.name} proposed no objects: {completion.failure or 'its boxes are malformed'} "
            "(another --model, or a local --detector, may do better)"
        )

    def _detection(self, row: object, picture: Pixels) -> Detection | None:
        with suppress(ValidationError):
            found = Row.model_validate(row)
            height, width = picture.shape[:2]
            box = rounded(self._client.provider.grid_to_pixels(found.box_2d, width, height))
            if min(size(box)) > 0:
                return Detection(label=found.label, score=found.confidence, box=box)
        return None
