"""A session's first write: its video, ontology and settings, and the user's graph if any."""

from functools import partial
from itertools import pairwise
from pathlib import Path

from ..agents.construction.first_sweep import first_sweep
from ..backends.asker import Progress
from ..backends.protocols import Models
from ..formats.annotations import AnnotationFile, Annotations
from ..formats.exchange import Incoming
from ..formats.files import blaming
from ..formats.fit import check_fit, past_the_end
from ..formats.ontology_file import choose_ontology, strangers
from ..memory.footage import Footage
from ..memory.operations import Initialise, Open, Operation
from ..memory.sampling import Sampling
from ..memory.scene import SceneGraph
from ..video.frame_folder import sequence_of
from ..video.ingest import ingest, outline
from ..video.reader import check_readable
from ..video.segments import pick_keyframes
from .model_warnings import unfindable_labels, unfitted_models
from .models import check_usable
from .settings import Settings


def open_session(
    video: Path,
    graph_path: Path | None,
    settings: Settings,
    copy: Path | None,
    progress: Progress,
    models: Models | None = None,
) -> list[Operation]:
    """Whatever can be refused is refused before the long pass over the video.

    Without a place for the `copy` it is a dry run, which needs no key and no model.
    """

    def read_video(keep: set[int]) -> Footage:
        if copy:
            check_usable(settings, models)
        return ingest(video, copy, keep, partial(progress, "Reading the video"), settings.fps)

    video = sequence_of(video)
    check_readable(video, settings.fps)
    if graph_path is None:
        ontology = choose_ontology(settings.ontology, None)
        unfindable = unfindable_labels(settings, ontology, models)
        footage = _with_keyframes(read_video(set()), (), settings)
        sampling = Sampling() if settings.method.looks_per_second else _keyframes_only(footage)
        return [
            Open(
                footage=footage.model_copy(update={"sampling": sampling}),
                ontology=ontology,
                settings=settings.to_json(),
                warnings=(*footage.flaws, *unfindable, *unfitted_models(settings, models)),
            )
        ]
    annotations = AnnotationFile(graph_path).about(video)
    graph, job = _read(annotations, graph_path, outline(video, settings.fps))
    ontology = choose_ontology(settings.ontology, graph, job.labels, job.predicates)
    footage = read_video(_frames_to_keep(graph))
    if (footage.frames, footage.clock) != (job.footage.frames, job.footage.clock):
        graph, job = _read(annotations, graph_path, footage)
    given = {keyframe.frame for keyframe in graph.keyframes if keyframe.frame < footage.frames}
    footage = _with_keyframes(footage, tuple(sorted(given)), settings)
    unlisted = strangers(graph, ontology)
    job.warn("these are not in the ontology, and each use is a question", unlisted.values())
    boxes = sum(len(entity.boxes) for entity in graph.entities)
    sweeps = first_sweep(boxes, footage, settings.method, job.warnings)
    return [
        Open(
            footage=footage.model_copy(update={"sampling": job.sampling}),
            ontology=ontology,
            settings=settings.to_json(),
            imported=True,
            original=annotations.packed(job),
            warnings=tuple(
                dict.fromkeys([*footage.flaws, *job.warnings, *unfitted_models(settings, models)])
            ),
        ),
        Initialise(
            graph=graph,
            keyframes=() if settings.extend else footage.keyframes,
            unseen=tuple(past_the_end(graph, footage)),
            strangers=tuple(unlisted),
        ),
        *sweeps,
    ]


def _keyframes_only(footage: Footage) -> Sampling:
    """The constructor looks at keyframes, and follows nothing across a cut."""
    cuts = (b.start for a, b in pairwise(footage.segments) if a.shot != b.shot)
    return Sampling.on([*footage.keyframes, *(cut + side for cut in cuts for side in (-1, 0))])


def _read(annotations: Annotations, path: Path, footage: Footage) -> tuple[SceneGraph, Incoming]:
    job = Incoming(footage, path)
    graph = annotations.read(job)
    with blaming(path):
        check_fit(graph, job)
    return graph, job


def _with_keyframes(footage: Footage, given: tuple[int, ...], settings: Settings) -> Footage:
    method = settings.method
    keyframes = given or pick_keyframes(footage, method.keyframes, method.window_seconds)
    return footage.model_copy(update={"keyframes": keyframes})


def _frames_to_keep(graph: SceneGraph) -> set[int]:
    """Enough annotated frames that every claim can be looked at exactly where it was drawn."""
    tracks = {entity.id: [seen.frame for seen in entity.boxes] for entity in graph.entities}
    keep = {own[at] for own in tracks.values() if own for at in (0, len(own) // 2, -1)}
    drawn = {key: set(own) for key, own in tracks.items()}
    for relation in graph.relations:
        both = drawn[relation.subject] & drawn[relation.object]
        if inside := sorted(f for f in both if relation.start <= f <= relation.end):
            keep.add(inside[len(inside) // 2])
    return keep | {keyframe.frame for keyframe in graph.keyframes}
