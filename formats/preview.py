"""The video itself, with the graph drawn on it."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from ..memory.geometry import Box
from ..memory.scene import Relation
from ..video.canvas import Canvas, Colour
from ..video.movie import true_times, write_movie
from ..video.reader import Pixels
from .clips import Clip
from .format import Format
from .saving import Content

MOST_RELATIONS = 6
"""On one frame. More hide the picture."""
COLOURS: list[Colour] = [
    *((255, 196, 0), (64, 196, 255), (105, 240, 130), (255, 128, 171), (179, 157, 255)),
    *((255, 138, 80), (29, 233, 200), (214, 240, 70), (234, 128, 252), (255, 110, 110)),
]


class Preview:
    def __init__(self, clip: Clip) -> None:
        clip.require_every_frame()
        job = clip.job
        self._clip, self._undecided = clip, clip.undecided
        # By its place in the memory, so that an entity keeps its colour from export to export.
        self._colours = {k: COLOURS[at % len(COLOURS)] for at, k in enumerate(clip.memory.entities)}
        self._boxes: dict[int, dict[str, Box]] = defaultdict(dict)
        self._names = {entity.id: f"{entity.label} {entity.id}" for entity in job.graph.entities}
        for entity in job.graph.entities:
            for seen in job.filled_in(entity).boxes:
                self._boxes[seen.frame][entity.id] = seen.box
        self._doubted = {
            (entity, frame)
            for doubt in self._undecided.doubts
            if doubt.type == "box"
            for entity in clip.memory.subjects_of(doubt)
            for frame in range(doubt.start, clip.memory.frames_of(doubt)[1] + 1)
        }
        self._relations = self._relations_by_frame()
        job.omit_boxless()
        job.omit_attributes()

    def _relations_by_frame(self) -> dict[int, list[Relation]]:
        job, undecided = self._clip.job, self._undecided.relations
        shown: dict[int, list[Relation]] = defaultdict(list)
        crowded_out, unplaced = [], []
        for relation in sorted(job.graph.relations, key=lambda r: r.id in undecided):
            frames = [
                frame
                for frame in range(relation.start, min(relation.end + 1, job.footage.frames))
                if {relation.subject, relation.object} <= self._boxes[frame].keys()
            ]
            free = [frame for frame in frames if len(shown[frame]) < MOST_RELATIONS]
            for frame in free:
                shown[frame].append(relation)
            crowded_out += [relation.id] * (len(free) < len(frames))
            unplaced += [relation.id] * (not frames)
        job.omit(f"on frames that already show {MOST_RELATIONS}, the relations", crowded_out)
        job.omit("relations whose ends have no boxes", unplaced)
        return shown

    def save(self, path: Path) -> None:
        write_movie(path, self._pictures(), true_times(self._clip.job.footage))

    def _pictures(self) -> Iterator[Pixels]:
        frames = self._clip.job.footage.frames
        for number, frame in self._clip.copy.exact_frames(range(frames)):
            yield self._drawn(number, Canvas(frame))
            self._clip.progress("Drawing the video", number + 1, frames)

    def _drawn(self, frame: int, canvas: Canvas) -> Pixels:
        boxes, undecided = self._boxes[frame], self._undecided
        sure = {k: k not in undecided.entities and (k, frame) not in self._doubted for k in boxes}
        for key in boxes:
            if mask := self._clip.job.masks.get((key, frame)):
                canvas.mask(mask, self._colours[key], sure[key])
        for key, box in boxes.items():
            canvas.box(box, self._colours[key], sure[key])
        for line, r in enumerate(self._relations[frame]):
            accepted = r.id not in undecided.relations
            canvas.arrow(boxes[r.subject], boxes[r.object], accepted)
            words = self._names[r.subject], r.predicate.replace("_", " "), self._names[r.object]
            canvas.caption(line, " - ".join(words), accepted)
        for key, box in boxes.items():
            canvas.name_box(box, self._names[key], self._colours[key], sure[key])
        return canvas.pixels


def write(clip: Clip) -> Content:
    return Preview(clip).save


FORMAT = Format(
    name="video",
    suffix=".preview.mp4",
    write_clip=write,
    shows_status=True,
    holds_masks=True,
    leaves_out=["the sound"],
)
