"""The report's pictures, each on the very frame that its caption names."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ...memory.claims import Claim
from ...memory.geometry import Box, hull, size
from ...memory.projection import scene_graph
from ...memory.sightings import shown_sighting
from ...memory.state import Memory
from ...video.pictures import MARK_COLOURS, View, draw_marks, render, to_jpeg
from ...video.reader import Pixels
from ...video.working_copy import WorkingCopy

MOST_KEYFRAMES = 12
CARD_SIDE, KEYFRAME_SIDE = 320, 640


@dataclass
class Figure:
    frame: int
    boxes: tuple[Box, ...]
    """The first is drawn red, and the second blue."""
    note: str = ""
    picture: str = ""


def figures_of(memory: Memory, claim: Claim, redrawn: Sequence[int]) -> list[Figure]:
    """A redrawn box is shown where it was redrawn."""
    if claim.type == "span" and len({seen.frame for seen in claim.sightings}) == 1:
        boxes = tuple(seen.box for seen in claim.sightings)
        return [Figure(claim.sightings[0].frame, boxes, "subject red, object blue")]
    if len(claim.sightings) > 1:
        return [
            Figure(seen.frame, (seen.box,), f"{at}: " * bool(at) + (seen.entity or "suggested"))
            for at, seen in enumerate(claim.sightings)
        ]
    if claim.sightings:
        (seen,) = claim.sightings
        if (suggested := _suggested_box(memory, claim, seen.frame)) in (None, seen.box):
            return [Figure(seen.frame, (seen.box,), "suggested" if suggested else "")]
        assert suggested
        return [Figure(seen.frame, (seen.box, suggested), "given red, suggested blue")]
    for frame in redrawn:
        if frame < memory.footage.frames and (box := memory.entities[claim.about].box_at(frame)):
            return [Figure(frame, (box,))]
    shown = shown_sighting(memory, claim)
    note = {0: "no box", 1: ""}.get(len(shown.boxes), "subject red, object blue")
    return [Figure(shown.frame, shown.boxes, note)]


def _suggested_box(memory: Memory, claim: Claim, frame: int) -> Box | None:
    edits = (edit for edits in memory.repairs_of(claim).values() for edit in edits)
    boxes = (seen for edit in edits for seen in edit.get("boxes", ()) if seen["frame"] == frame)
    return next((tuple(seen["box"]) for seen in boxes), None)


def draw(figures: Iterable[Figure], copy: WorkingCopy) -> None:
    for figure in sorted(figures, key=lambda figure: figure.frame):
        nearest = copy.footage.nearest_sample(figure.frame)
        if nearest == figure.frame:
            pixels = copy.frame(nearest)
        elif figure.frame < copy.footage.frames and copy.why_not_exact() is None:
            pixels = copy.exact_frame(figure.frame)
        else:
            pixels = copy.frame(nearest)
            figure.note = "; ".join(filter(None, [figure.note, f"drawn over frame {nearest}"]))
        view = View(nearest, figure.boxes, "wide")
        figure.picture = _embedded(render(view, _boldly_marked(pixels, figure.boxes)), CARD_SIDE)


def _boldly_marked(pixels: Pixels, boxes: Sequence[Box]) -> Pixels:
    """The lines that suit a model would vanish in a card's small picture."""
    marked = pixels.copy()
    for box, colour in zip(boxes, MARK_COLOURS, strict=False):
        x1, y1, x2, y2 = map(round, box)
        thickness = max(round(max(size(hull(boxes))) / 50), 1)
        cv2.rectangle(marked, (x1, y1), (x2, y2), colour, thickness)
    return marked


def keyframes_of(memory: Memory, copy: WorkingCopy) -> list[tuple[int, str]]:
    graph, frames = scene_graph(memory), memory.footage.keyframes
    pictures = []
    for frame in frames[:: -(-len(frames) // MOST_KEYFRAMES) or 1]:
        marks: dict[Box, str] = {
            box: f"{entity.id} {entity.label}"
            for entity in graph.entities
            if (box := entity.box_at(frame))
        }
        pictures.append((frame, _embedded(draw_marks(copy.frame(frame), marks), KEYFRAME_SIDE)))
    return pictures


def _embedded(picture: Pixels, side: int) -> str:
    scale = min(side / max(picture.shape[:2]), 1)
    shrunk = [max(round(length * scale), 1) for length in picture.shape[1::-1]]
    small = np.asarray(cv2.resize(picture, shrunk, interpolation=cv2.INTER_AREA), np.uint8)
    return "data:image/jpeg;base64," + base64.b64encode(to_jpeg(small)).decode()
