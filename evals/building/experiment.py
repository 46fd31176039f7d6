"""What `eval --build` does: raw video to tracks, as a user gets them, against the true ones."""

import json
import pathlib
from collections.abc import Iterator, Sequence
from statistics import mean

import cv2
import numpy as np

from ...agents.construction.detections import detect
from ...agents.evidence.tracks.paths import Floats, Path
from ...agents.evidence.tracks.sweep import paths_in
from ...contracts.authority import VERIFIERS
from ...formats.files import write_whole
from ...formats.ontology_file import closest_built_in
from ...memory.errors import InputError
from ...memory.operations import Rollback
from ...memory.record import Json, Record
from ...memory.state import Memory
from ...video.looks import looks_between
from ...workspace import Progress, Session, Settings, check_usable
from ..cases import find_cases
from ..judging import memory_before
from ..matching import match_entities
from ..runs import Bench
from ..tracks.editing import graph_of
from ..tracks.metrics import scores, trackeval_metrics
from ..tracks.supervising import supervise
from ..tracks.trials import Clip, Trial
from . import peers

SMALLER = 0.7
"""A track under this share of the lowest true box's height is not scored: nobody labelled such."""
PEER_WIDTH = 640


class Figures(Record):
    idf1: float
    hota: float
    box_f1: float
    """Of single boxes, whatever their ids."""
    entity_f1: float
    idf1_any_size: float
    tracks: float


class Results(Record):
    settings: Json
    videos: dict[str, dict[str, Figures]]
    """By video, and then by stage or by peer."""
    stages: list[str]
    """Ours, and then the peer with the best mean HOTA."""

    def mean(self, stage: str) -> Figures:
        own = [dict(found[stage]) for found in self.videos.values()]
        return Figures(**{name: mean(each[name] for each in own) for name in own[0]})

    def figures(self) -> Json:
        return {
            "means": {name: self.mean(name).to_json() for name in self.stages},
            **self.to_json(),
        }


def evaluate_building(
    folders: Sequence[pathlib.Path],
    output: pathlib.Path,
    settings: Settings,
    cache: pathlib.Path,
    progress: Progress,
    *,
    compare: bool = True,
    limit: int | None = None,
) -> Results:
    """Writes results.json into `output`. Run again, it goes on with the same sessions."""
    trackeval_metrics()
    if compare:
        peers.trackers_package()
    every = map(Clip, find_cases(folders, limit))
    if not (clips := [c for c in every if any(len(path.frames) > 1 for path in c.truth)]):
        raise InputError("--build needs a video with true tracks, and these folders hold none")
    if settings.backend == "none":
        raise InputError("--build needs a detector, and the backend `none` has none")
    check_usable(settings)
    labels = [path.label for clip in clips for path in clip.truth]
    settings = settings.model_copy(
        update={"ontology": settings.ontology or closest_built_in(labels)}
    )
    bench, videos, stages = Bench(output, cache, progress), {}, []
    for done, clip in enumerate(clips):
        progress("Building tracks", done, len(clips))
        session = bench.session(clip.case, None, settings)
        found = dict(_stages(session, clip))
        stages = list(found)
        found |= _peers(session, clip) if compare else ()
        videos[clip.case.media.stem] = {
            name: _measured(paths, clip) for name, paths in found.items()
        }
    results = Results(settings=settings.to_json(), videos=videos, stages=stages)
    others = [name for name in next(iter(videos.values())) if name not in stages]
    best = sorted(others, key=lambda name: results.mean(name).hota)[-1:]
    results = results.model_copy(update={"stages": [*stages, *best]})
    write_whole(output / "results.json", json.dumps(results.figures(), indent=1).encode())
    return results


def _tracks(memory: Memory) -> list[Path]:
    return paths_in(memory, 0, memory.footage.frames)


def _stages(session: Session, clip: Clip) -> Iterator[tuple[str, list[Path]]]:
    yield "built", _tracks(memory_before(session.memory, *VERIFIERS))
    verified = memory_before(session.memory, "human_supervisor")
    yield "verified", _tracks(verified)
    if session.memory.revision != verified.revision:
        session.apply(Rollback(revision=verified.revision), supervisor="evaluation")
    supervise(session, Trial(clip, "clean", "", session.graph(), questions=len(clip.truth)))
    yield "one question an object", _tracks(session.memory)


def _peers(session: Session, clip: Clip) -> Iterator[tuple[str, list[Path]]]:
    memory, asker = session.memory, session.asker("memory_constructor")
    assert asker
    footage, ontology = memory.footage, memory.ontology
    rate = Settings.checked(memory.header.settings).method.look_rate(asker.can_watch)
    looks = looks_between(footage, rate, 0, footage.frames)
    detected = detect(asker, ontology, looks, quickly=asker.can_watch)
    scale = min(PEER_WIDTH / footage.width, 1)
    pictures = {
        frame: np.asarray(cv2.resize(picture, None, None, scale, scale), np.uint8)
        for frame, picture in asker.copy.scan(looks)
    }
    for cutoff in peers.CUTOFFS:
        by_label = {
            label: {
                frame: [
                    d
                    for d in found
                    if d.score >= cutoff and label in ontology.labels_meant_by(d.label)
                ]
                for frame, found in detected.items()
            }
            for label in {path.label for path in clip.truth}
        }
        for name in peers.TRACKERS:
            tracks = (
                peers.peer_tracks(name, *each, pictures, footage) for each in by_label.items()
            )
            yield f"{name}, scores over {cutoff}", [path for own in tracks for path in own]


def _heights(path: Path) -> Floats:
    return path.boxes[:, 3] - path.boxes[:, 1]


def _measured(paths: Sequence[Path], clip: Clip) -> Figures:
    """Only the truth's labels are scored."""
    labels, lowest = {true.label for true in clip.truth}, min(_heights(t).min() for t in clip.truth)
    named = [path for path in paths if path.label in labels]
    kept = [path for path in named if np.median(_heights(path)) >= SMALLER * lowest]
    found, any_size = (scores(own, clip.truth, clip.ignore) for own in (kept, named))
    truth = clip.case.truth
    twins = match_entities(graph_of(kept, truth).entities, truth.entities)
    return Figures(
        idf1=found.idf1,
        hota=found.hota,
        box_f1=found.perfect_idf1,
        entity_f1=2 * len({twin.id for twin in twins.values()}) / (len(kept) + len(clip.truth)),
        idf1_any_size=any_size.idf1,
        tracks=len(kept),
    )
