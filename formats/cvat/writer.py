"""Writing CVAT for video 1.1. On import CVAT keeps only keyframes, and fills in between them."""

import re
from copy import deepcopy
from itertools import pairwise
from xml.etree.ElementTree import Element, indent, tostring

from ...memory.scene import Entity
from ..exchange import Outgoing
from ..lineage import Traced
from ..scaling import scaled
from ..xml_files import parse_xml
from .attributes import Attributes
from .header import blank, declare, name_what_the_task_lacks
from .masks import write_masks
from .shapes import is_outside, new_box, shape_between
from .task import Task

NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(job: Outgoing) -> bytes:
    if job.original is None and (size := job.footage.stored_size):  # CVAT widens no pixels.
        job.graph = scaled(job.graph, size, 2)
        job.footage = job.footage.model_copy(update={"width": size[0], "height": size[1]})
    root = parse_xml(job.original.encode()) if job.original else blank(job)
    task, before = Task(root, job.edition), job.lineage.before
    tracks, numbers = dict(task.tracks), job.numbers(task.tracks, reserved=task.ids)
    attributes = Attributes(root, tracks, before)
    standing = {e.id: e for e in job.graph.entities if e.boxes or e.id in tracks}
    changed = [entity for key, entity in standing.items() if before.get(key) != entity]
    name_what_the_task_lacks(root, changed, job)
    gone = {track for key, track in tracks.items() if key not in standing}
    root[:] = [child for child in root if child not in gone]
    # Without ids a track is known by its place, which a removal would change.
    for key, track in tracks.items() if gone else ():
        track.set("id", key)
    redrawing = Redrawing(task, job, changed)
    for entity in changed:
        key, was, traced = entity.id, before.get(entity.id), job.lineage.trace(entity)
        origins = list(
            dict.fromkeys(filter(None, [key if was else None, *(s.origin for s in traced)]))
        )
        if was is None:
            tracks[key] = _new_track(numbers[key], task.tracks[origins[0]] if origins else None)
            root.append(tracks[key])
        track = tracks[key]
        if was is None or was.boxes != entity.boxes:
            track[:] = [*track.findall("attribute"), *redrawing.shapes(entity, traced)]
        track.set("label", entity.label)
        if track.get("source") == "auto":  # Or clearing a model's shapes would clear the change.
            track.set("source", "semi-auto")
        attributes.agree(track, entity, origins)
        if was is None or (was.label, was.attributes) != (entity.label, entity.attributes):
            declare(root, entity)
    frames = task.frames(task.start, job.footage.frames if task.stop is None else task.stop + 1)
    write_masks(root, {key: tracks[key] for key in standing}, task.masks, frames, job)
    job.omit_exact_boxes()
    job.omit("entities with no box", (e.id for e in job.graph.entities if e.id not in standing))
    job.omit("the boxes on frames that the task does not have", redrawing.off_the_task)
    job.omit("the outlines (a track with an edited box is all boxes) of", redrawing.outlines_lost)
    twice = (e.id for e in changed if len({a.name for a in e.attributes}) < len(e.attributes))
    job.omit("all but the last value of an attribute of", twice)
    job.omit_relations()
    job.omit_scores()
    indent(root)
    text, replaced = NOT_IN_XML.subn("\ufffd", tostring(root, "unicode"))
    if replaced:
        job.left_out.append("control characters in names, which XML cannot hold")
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'.encode()


def _new_track(number: int, origin: Element | None) -> Element:
    track = Element("track", id=str(number), label="", source="manual")
    if origin is not None:
        track.attrib |= {name: value for name, value in origin.items() if name != "id"}
        track.extend(deepcopy(origin.findall("attribute")))
    return track


class Redrawing:
    """The shapes of a track whose boxes changed. Those that did not move stay as they were."""

    def __init__(self, task: Task, job: Outgoing, changed: list[Entity]) -> None:
        self._task, self._job = task, job
        self._spare = {entity.id: job.spare_frames(entity) for entity in changed}
        self._lists_every_frame = task.every_frame if job.original else any(self._spare.values())
        """As CVAT's own files do, for the readers that fill nothing in."""
        self._shown = {key: task.filled_in[key] | own for key, own in task.shapes.items()}
        self.off_the_task: list[str] = []
        self.outlines_lost: list[str] = []

    def shapes(self, entity: Entity, traced: list[Traced]) -> list[Element]:
        task = self._task
        off = {
            s.frame for s in traced if self._job.original and not (s.origin or task.has(s.frame))
        }
        if off:
            self.off_the_task += [f"{entity.id} on {frame}" for frame in sorted(off)]
            boxes = tuple(seen for seen in entity.boxes if seen.frame not in off)
            traced = self._job.lineage.trace(entity.model_copy(update={"boxes": boxes}))
        sources = {s.frame: self._shown[s.origin][s.frame] for s in traced if s.origin}
        model = next(iter([*sources.values(), *task.shapes.get(entity.id, {}).values()]), None)
        # A track has shapes of one kind.
        kinds = {sources[s.frame].tag if s.intact else "box" for s in traced}
        kind = kinds.pop() if len(kinds) == 1 else "box"
        if any(shape.tag != kind for shape in sources.values()):
            self.outlines_lost.append(entity.id)
        shapes = {}
        for seen, following in pairwise([*traced, None]):
            assert seen
            model = sources.get(seen.frame, model)
            if not (seen.origin and seen.intact and sources[seen.frame].tag == kind):
                shapes[seen.frame] = new_box(seen.frame, seen.box, model)
            elif seen.at_seam or seen.frame not in task.filled_in[seen.origin]:
                shapes[seen.frame] = deepcopy(sources[seen.frame])
            if seen.at_seam:  # Or CVAT would fill in other boxes on the way to the edited one.
                shapes[seen.frame].set("keyframe", "1")
            if (end := self._end_after(seen, following, entity.id)) is not None:
                shapes[end] = self._closing(seen, end, kind, model)
        for (earlier, one), (frame, other) in pairwise(task.shapes.get(entity.id, {}).items()):
            still_out = earlier in shapes and is_outside(shapes[earlier]) and is_outside(one)
            if still_out and is_outside(other) and other.tag == kind:
                shapes.setdefault(frame, other)
        return self._with_few_keys(shapes, self._spare[entity.id])

    def _with_few_keys(self, shapes: dict[int, Element], spare: set[int]) -> list[Element]:
        if not self._lists_every_frame:
            return [shapes[frame] for frame in sorted(shapes.keys() - spare)]
        # In such a file, a frame without a shape would be taken for a deleted one.
        gaps = () if self._job.original else pairwise(sorted(shapes.items()))
        filled = {
            frame: shape
            for (first, start), (last, end) in gaps
            for frame in range(first + 1, last)
            if not is_outside(start) and (shape := shape_between(start, end, frame)) is not None
        }
        shapes = shapes | filled
        for frame in (spare | filled.keys()) & shapes.keys():
            shapes[frame].set("keyframe", "0")
        return [shapes[frame] for frame in sorted(shapes)]

    def _end_after(self, seen: Traced, following: Traced | None, track: str) -> int | None:
        """The frame on which the track must be `outside`, unless it goes on."""
        task, job = self._task, self._job
        if following and not job.original and job.sampling.bridges(seen.frame, following.frame):
            return None
        own = seen.origin or track
        frame = seen.frame
        while (frame := task.frames(frame + 1, frame + 1 + task.step)[0]) in task.deleted or (
            frame in task.unlisted.get(own, ()) and frame not in task.filled_in[own]
        ):
            pass
        if following:
            return frame if frame < following.frame else None
        never_ended = seen.origin and seen.frame == max(task.shapes[seen.origin])
        last = job.footage.frames - 1 if task.stop is None else task.stop
        return None if never_ended or frame > last else frame

    def _closing(self, seen: Traced, frame: int, kind: str, model: Element | None) -> Element:
        given = self._task.shapes[seen.origin].get(frame) if seen.origin else None
        if given is not None and is_outside(given) and given.tag == kind:
            return deepcopy(given)
        shape = new_box(frame, seen.box, model)
        if seen.intact and model is not None and model.tag == kind:
            shape = deepcopy(model)
        shape.attrib |= {"frame": str(frame), "outside": "1", "keyframe": "1"}
        return shape
