"""A session's first write: its video, ontology and settings, and the user's graph if any."""

from pathlib import Path

from ..backends.asker import Progress
from ..formats import graph_file
from ..formats.ontology_file import choose_ontology
from ..memory.errors import InputError
from ..memory.footage import Footage
from ..memory.operations import Initialise, Open, Operation
from ..memory.scene import SceneGraph
from ..video.ingest import ingest
from ..video.reader import check_readable
from ..video.segments import pick_keyframes
from .models import check_usable
from .settings import Settings


def open_session(
    video: Path, graph_path: Path | None, settings: Settings, copy: Path, progress: Progress
) -> list[Operation]:
    check_readable(video)
    graph = graph_file.read(graph_path) if graph_path else None
    ontology = choose_ontology(settings.ontology, graph)
    check_usable(settings)
    footage = ingest(
        video,
        copy,
        _frames_to_keep(graph) if graph else (),
        lambda done, total: progress("Reading the video", done, total),
    )
    warnings = _check_fit(graph, footage) if graph else []
    keyframes = tuple(sorted({k.frame for k in graph.keyframes})) if graph else ()
    method = settings.method
    keyframes = keyframes or pick_keyframes(footage, method.keyframes, method.window_seconds)
    opening = Open(
        footage=footage.model_copy(update={"keyframes": keyframes}),
        ontology=ontology,
        settings=settings.to_json(),
        imported=graph is not None,
        warnings=tuple(warnings),
    )
    return [opening, Initialise(graph=graph, keyframes=keyframes)] if graph else [opening]


def _frames_to_keep(graph: SceneGraph) -> set[int]:
    """Enough annotated frames that every entity can be looked at exactly where it was drawn."""
    tracks = [entity.boxes for entity in graph.entities if entity.boxes]
    drawn = {boxes[at].frame for boxes in tracks for at in (0, len(boxes) // 2, -1)}
    return drawn | {keyframe.frame for keyframe in graph.keyframes}


def _check_fit(graph: SceneGraph, footage: Footage) -> list[str]:
    """Refuse annotations that belong to another video, and name what is merely odd."""
    stated = graph.video.width or footage.width, graph.video.height or footage.height
    if stated != (footage.width, footage.height):
        raise InputError(
            f"the graph is for a picture of {stated[0]}x{stated[1]}, "
            f"but the video is {footage.width}x{footage.height}"
        )
    last_frames = (
        {f"entity {e.id}": e.boxes[-1].frame for e in graph.entities if e.boxes}
        | {f"relation {r.id}": r.end for r in graph.relations}
        | {f"keyframe {k.frame}": k.frame for k in graph.keyframes}
    )
    for what, frame in last_frames.items():
        if frame >= footage.frames:
            raise InputError(f"{what} reaches frame {frame}, but the last is {footage.frames - 1}")
    boxless = [entity.id for entity in graph.entities if not entity.boxes]
    return [f"no box is given for {', '.join(boxless)}"] if boxless else []
