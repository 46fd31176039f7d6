"""Open-vocabulary proposals from a hosted vision model."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import cv2
import numpy as np
from pydantic import Field, ValidationError

from ...memory.geometry import Box, intersection, rounded, size
from ...memory.lexicon import plain
from ...memory.record import Json, Record
from ...prompts import prompt, wording
from ...video.pictures import to_jpeg
from ...video.reader import Pixels
from ..bad_replies import UnusableDetections, WrongBoxScale
from ..protocols import Detection, Usage
from .client import HostedClient
from .exchange import REFUSED, Completion, Query
from .providers import GRID
from .request import compact, fitted
from .schema import CONFIDENCE, list_schema, row_problem

OVERSHOOT = 0.05
"""How far past the picture's edge a box may reach, and be cut back."""
PIXEL_MODELS = r"qwen[-_ ]?2[._]?5[-_ ]?vl"
"""Trained on boxes in pixels, whatever they are asked for. A server tells only a model's name."""
PATCH, MOST_PATCHES = 28, 1280
"""Such a model's server resizes a picture to whole patches, which would shift its pixels."""

Sides = tuple[int, int]


class Row(Record):
    label: str = Field(min_length=1)
    box_2d: Box
    confidence: float = Field(ge=0, le=1)


def _schema(longest: int) -> Json:
    corner = {"type": "integer", "minimum": 0, "maximum": longest}
    box = {"type": "array", "items": corner, "minItems": 4, "maxItems": 4}
    # `box_2d` is the name that Gemini was trained on.
    fields: dict[str, Json] = {"label": {"type": "string"}, "box_2d": box, "confidence": CONFIDENCE}
    return list_schema("objects", fields)


class HostedDetector:
    open_vocabulary = True

    def __init__(self, client: HostedClient, pixel_boxes: bool | None = None) -> None:
        self.name = client.name
        self._client = client
        if pixel_boxes is None:
            pixel_boxes = bool(re.search(PIXEL_MODELS, client.endpoint.model, re.IGNORECASE))
        self._in_pixels = pixel_boxes
        self._scale = "scale_pixels" if pixel_boxes else "scale_grid"
        self.wording = wording("hosted_search", self._scale) + (
            client.endpoint.reasoning_effort or ""
        )

    def detect(self, picture: Pixels, labels: Sequence[str]) -> tuple[list[Detection], Usage]:
        """Raises if the reply is unusable: finding nothing would pass for an empty scene."""
        sent = _in_whole_patches(fitted(picture)) if self._in_pixels else fitted(picture)
        width, height = sides = _sides(sent)
        scale = prompt(self._scale, width=str(width), height=str(height))
        query = Query(
            prompt("hosted_search", box_order=self._client.provider.box_order, scale=scale),
            [to_jpeg(sent), compact({"labels": list(dict.fromkeys(labels))})],
            _schema(max(sides) if self._in_pixels else GRID),
        )

        def attempt() -> tuple[list[Detection], Usage]:
            return self._read(self._client.complete(query), labels, sides, _sides(picture)), Usage()

        with suppress(UnusableDetections, WrongBoxScale):
            return attempt()
        return attempt()

    def _read(
        self, completion: Completion, labels: Sequence[str], sent: Sides, original: Sides
    ) -> list[Detection]:
        if failure := completion.failure:
            raise UnusableDetections(failure, refused=failure.startswith(REFUSED))
        rows, problems = self._rows(completion.rows)
        scale = sent if self._in_pixels else (GRID, GRID)
        boxes = [row.box_2d for row in rows]
        if all(_fits(box, sent) for box in boxes) and not all(_fits(box, scale) for box in boxes):
            raise WrongBoxScale(
                f"its boxes seem to be in pixels, not on a scale of 0 to {GRID} "
                "(if so, add --set pixel_boxes=true)"
            )
        if len(boxes) > 1 and 1 + OVERSHOOT < max(map(max, boxes)) <= 100:
            raise UnusableDetections("its boxes all lie in one corner, as on a scale of 0 to 100")
        found = []
        for row in rows:
            if problem := _box_problem(row.box_2d, scale):
                problems.append(f"{problem}: {list(row.box_2d)}")
            else:
                box = _rescaled(intersection(row.box_2d, (0, 0, *scale)), scale, original)
                found.append(Detection(label=row.label, score=row.confidence, box=box))
        if found and {plain(d.label) for d in found}.isdisjoint(map(plain, labels)):
            problems.append("none of its labels is one that was asked for")
        if problems:
            raise UnusableDetections(problems[0], found)
        return found

    def _rows(self, entries: list[Any]) -> tuple[list[Row], list[str]]:
        """With x first in each box, and what is wrong with the entries that are left out."""
        rows, problems = [], []
        for entry in entries:
            try:
                row = Row.model_validate(entry)
            except ValidationError as error:
                problems.append(row_problem(error))
                continue
            # Some models list what they did not find.
            if row.confidence:
                box = self._client.provider.reordered(row.box_2d)
                rows.append(row.model_copy(update={"box_2d": box}))
        return rows, problems


def _sides(picture: Pixels) -> Sides:
    return picture.shape[1], picture.shape[0]


def _in_whole_patches(picture: Pixels) -> Pixels:
    shrink = min(math.sqrt(MOST_PATCHES * PATCH**2 / math.prod(_sides(picture))), 1)
    width, height = (max(int(side * shrink / PATCH), 1) * PATCH for side in _sides(picture))
    return np.asarray(cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def _fits(box: Box, sides: Sides) -> bool:
    shares = (value / side for value, side in zip(box, sides * 2, strict=True))
    return all(-OVERSHOOT <= share <= 1 + OVERSHOOT for share in shares)


def _box_problem(box: Box, scale: Sides) -> str | None:
    if not _fits(box, scale):
        return "a box lies off the picture"
    if max(box) <= 1 + OVERSHOOT:
        return "a box is on a scale of 0 to 1"
    if min(size(intersection(box, (0, 0, *scale)))) <= 0:
        return "a box encloses nothing"
    return None


def _rescaled(box: Box, scale: Sides, to: Sides) -> Box:
    return rounded([value / a * b for value, a, b in zip(box, scale * 2, to * 2, strict=True)])
