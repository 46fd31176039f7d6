"""Whether annotations fit their video. What does not is named, and never dropped or moved."""

from typing import Literal

from ..memory.errors import InputError
from ..memory.footage import Footage
from ..memory.scene import SceneGraph
from .exchange import Incoming

OVERHANG = 2
"""Pixels. Labelling tools round a box at the edge outwards."""


def check_fit(graph: SceneGraph, job: Incoming) -> None:
    """Refuse boxes that were drawn on another picture, and warn of the rest."""
    footage, last = job.footage, job.footage.frames - 1
    stated = graph.video.width or footage.width, graph.video.height or footage.height
    if stated != (footage.width, footage.height):
        problem = (
            f"the annotations are for a picture of {stated[0]}x{stated[1]}, "
            f"but the video is {footage.width}x{footage.height}"
        )
        if any(entity.boxes for entity in graph.entities):
            turned = stated == (footage.height, footage.width)
            raise InputError(problem + (" when it is shown upright" if turned else ""))
        job.warnings.append(problem)
    if graph.video.frames not in (None, footage.frames):
        job.warnings.append(
            f"the annotations are for {graph.video.frames} frames, but the video has {last + 1}"
        )
    job.warn(
        f"what lies past the video's last frame, {last}, is kept but cannot be checked",
        [
            f"entity {e.id} to frame {e.boxes[-1].frame}"
            for e in graph.entities
            if e.boxes and e.boxes[-1].frame > last
        ]
        + [f"relation {r.id} to frame {r.end}" for r in graph.relations if r.end > last],
    )
    job.warn(
        "keyframes past the video's end are not used",
        (keyframe.frame for keyframe in graph.keyframes if keyframe.frame > last),
    )
    job.warn(
        "boxes reach outside the picture for",
        (
            entity.id
            for entity in graph.entities
            if any(
                max(-x1, -y1, x2 - footage.width, y2 - footage.height) > OVERHANG
                for x1, y1, x2, y2 in (seen.box for seen in entity.boxes)
            )
        ),
    )
    job.warn("no box is given for", (entity.id for entity in graph.entities if not entity.boxes))


def past_the_end(
    graph: SceneGraph, footage: Footage
) -> list[tuple[Literal["entity", "relation"], str]]:
    """What cannot be looked at on any frame."""
    late = {e.id for e in graph.entities if e.boxes and e.boxes[0].frame >= footage.frames}
    return [
        *(("entity", key) for key in sorted(late)),
        *(
            ("relation", r.id)
            for r in graph.relations
            if r.start >= footage.frames or late & {r.subject, r.object}
        ),
    ]
