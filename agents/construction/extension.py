"""With `extend`, the constructor adds attributes and relations to the user's own tracks."""

from ...memory.geometry import area
from ...memory.operations import Initialise
from ...memory.scene import Entity, FrameBox, SceneGraph
from ...memory.sightings import sightings
from ...memory.state import Memory
from ...video.looks import frames_of_window
from ..common.toolkit import Toolkit
from .attributes import describe, prominent, undescribed
from .relating import relate


def extension(memory: Memory, kit: Toolkit) -> Initialise:
    """For the next window. It carries no box that the memory does not have."""
    unread = memory.header.unread_keyframes
    beside = memory.footage.keyframes_beside(unread[0], kit.method.window_seconds)
    keyframes = [frame for frame in beside if frame >= unread[0]]
    first, last = frames_of_window(memory.footage, kit.method.window_seconds, keyframes)
    standing = [
        key
        for key, track in memory.entities.items()
        if track.extent and track.extent[0] <= last and track.extent[1] >= first
        if memory.claim_of("exist", key).status != "rejected"
    ]
    labels = {key: memory.label_of(key) for key in standing}
    on_keyframes = [
        Entity(
            id=key,
            label=labels[key],
            boxes=tuple(s for f in keyframes for s in memory.entities[key].boxes_between(f, f)),
        )
        for key in standing
    ]
    relations = relate(memory, kit, on_keyframes, keyframes)
    views, attributes = {}, {}
    if kit.asker:
        new = [key for key in standing if memory.entities[key].boxes[0].frame >= first]
        views = _views(memory, kit, [k for k in new if undescribed(memory, k, labels[k])])
        attributes = describe(memory, kit.asker, views, labels)
    named = {key for r in relations for key in (r.subject, r.object)} | attributes.keys()
    entities = tuple(
        Entity(
            id=key,
            label=memory.label_of(key),
            # Its frame assigns the new claims to their window.
            boxes=(views[key],) if key in attributes else (),
            attributes=tuple(attributes.get(key, ())),
        )
        for key in sorted(named)
    )
    graph = SceneGraph(entities=entities, relations=relations)
    return Initialise(graph=graph, keyframes=tuple(keyframes))


def _views(memory: Memory, kit: Toolkit, entities: list[str]) -> dict[str, FrameBox]:
    """The views that the verifiers will take too, so that a picture is encoded once."""
    method, footage = kit.method, memory.footage
    best = {key: sightings(memory, memory.claim_of("label", key), most=1)[0] for key in entities}
    views = {
        key: FrameBox(frame=seen.frame, box=box)
        for key, seen in best.items()
        if (box := memory.entities[key].box_at(seen.frame))
        and area(box) >= method.min_area * footage.width * footage.height
    }
    return prominent(views, method.described_per_keyframe)
