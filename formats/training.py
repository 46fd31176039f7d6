"""What the data sets to train on have in common: the pictures, the classes and the split."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..memory.claims import UNKNOWN_LABEL
from ..memory.errors import InputError
from ..memory.geometry import Box, area, intersection
from ..memory.scene import Entity
from ..video.fingerprint import fingerprint
from ..video.pictures import to_jpeg
from ..video.recovery import find_source
from .clips import Clip, DataSet
from .options import Option
from .saving import File
from .undecided import ABOUT_PLACE

TRAIN, VAL = "train", "val"
OPTIONS: tuple[Option, ...] = ("step", "split", "seed")


@dataclass(frozen=True)
class Picture:
    frame: int
    stem: str
    boxes: list[tuple[Entity, Box]]
    """Cut to the picture."""


class TrainingSet:
    """Made by a first look at every video, which decodes nothing."""

    def __init__(self, data: DataSet) -> None:
        self._data = data
        labels: set[str] = set()
        draws: dict[str, float] = {}
        for clip in data.with_frames():
            if not pictures_of(clip):
                clip.job.left_out.append("all of it, as it has no picture to train on")
                continue
            draws[clip.session] = _draw(clip, data.options.seed)
            labels |= {entity.label for entity in clip.job.graph.entities if entity.boxes}
        if not draws:
            raise InputError(
                "every labelled picture shows something undecided: answer the open questions, or "
                "export without --accepted-only"
                if data.options.accepted_only
                else "there is no picture to train on, as no frame has a box"
            )
        self.classes = sorted(labels)
        self._sides = split(draws, data.options.split)
        self.sides = sorted(set(self._sides.values()))
        if data.options.split and VAL not in self.sides:
            data.left_out.append("a validation set: one video cannot be on both sides of a split")

    def videos(self) -> Iterator[tuple[Clip, str, list[Picture]]]:
        """Each with its side of the split."""
        for clip in self._data.clips():
            if side := self._sides.get(clip.session):
                pictures = pictures_of(clip)
                # A person may have edited the session since the first look.
                if {e.label for p in pictures for e, _ in p.boxes} - set(self.classes):
                    raise InputError(f"{clip.name} was edited during the export: export again")
                yield clip, side, pictures


def picture_files(clip: Clip, side: str, pictures: list[Picture]) -> Iterator[File]:
    def save(frame: int, done: int, path: Path) -> None:
        ((_, pixels),) = clip.copy.exact_frames([frame])
        path.write_bytes(to_jpeg(pixels))
        clip.progress("Writing pictures", done, len(pictures))

    for done, picture in enumerate(pictures, 1):
        yield f"images/{side}/{picture.stem}.jpg", partial(save, picture.frame, done)


def split(draws: dict[str, float], share: float) -> dict[str, str]:
    """A video's side follows from its own draw, unless a side would be empty."""
    lowest, highest = min(draws.values()), max(draws.values())
    held_out = {draw for draw in draws.values() if draw < share or (share and draw == lowest)}
    return {
        key: VAL if draw in held_out and draw < highest else TRAIN for key, draw in draws.items()
    }


def _draw(clip: Clip, seed: int) -> float:
    """By the video's content, so that a copy, or a second session of it, is on the same side."""
    footage = clip.job.footage
    source = None if footage.fingerprint else find_source(clip.copy.path, footage)
    content = fingerprint(source) if source else footage.fingerprint or clip.name
    return int.from_bytes(hashlib.sha256(f"{seed} {content}".encode()).digest()[:6]) / 2**48


def pictures_of(clip: Clip) -> list[Picture]:
    job, footage = clip.job, clip.job.footage
    frames = _labelled_frames(clip)
    if job.options.accepted_only:
        doubtful = _doubtful_frames(clip)
        lost = {f // job.options.step for f in frames}
        frames = [frame for frame in frames if frame not in doubtful]
        if lost := lost - {f // job.options.step for f in frames}:
            job.left_out.append(
                f"{len(lost)} picture(s) that show something undecided, which a model would "
                "learn as background"
            )
    chosen = {frame // job.options.step: frame for frame in reversed(frames)}.values()
    boxes: dict[int, list[tuple[Entity, Box]]] = defaultdict(list)
    outside = []
    for entity in job.graph.entities:
        for seen in job.filled_in(entity).boxes:
            inside = intersection(seen.box, (0, 0, footage.width, footage.height))
            if area(inside) and seen.frame < footage.frames:
                boxes[seen.frame].append((entity, inside))
            else:
                outside.append(entity.id)
    job.omit("the boxes that are empty, or lie wholly off the picture, of", outside)
    job.omit(
        f"the names of these, which are in a class `{UNKNOWN_LABEL}`",
        (e.id for e in job.graph.entities if e.label == UNKNOWN_LABEL),
    )
    job.omit_boxless()
    job.omit_attributes()
    job.omit_relations()
    numbered = footage.frames > 1
    return [
        Picture(frame, f"{clip.name}_{frame:06}" if numbered else clip.name, boxes[frame])
        for frame in sorted(chosen)
    ]


def _labelled_frames(clip: Clip) -> list[int]:
    """A frame that nobody looked at is no example of an empty scene."""
    memory, sampling, count = clip.memory, clip.job.sampling, clip.job.footage.frames
    if count == 1:
        return [0]
    boxed = {frame for track in memory.entities.values() for frame in track.boxes.frames.tolist()}
    if sampling.step > 1 and not memory.header.imported:
        boxed.update(memory.footage.keyframes)
    elif sampling.step > 1:
        boxed.update(f for first, last in sampling.labelled for f in range(first, last + 1))
    elif memory.built and not memory.header.imported:
        return list(range(count))
    elif boxed:
        boxed.update(range(min(boxed), min(max(boxed), count)))
    return sorted(frame for frame in boxed if frame < count)


def _doubtful_frames(clip: Clip) -> set[int]:
    memory, undecided = clip.memory, clip.undecided
    spans = [memory.frames_of(doubt) for doubt in undecided.doubts if doubt.type in ABOUT_PLACE]
    for key in undecided.entities:
        spans += clip.job.sampling.held_spans(memory.entities[key].boxes.frames)
    return {frame for first, last in spans for frame in range(first, last + 1)}
