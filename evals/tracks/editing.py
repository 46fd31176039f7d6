"""Repairs carried out on bare tracks, for planting errors and for fitting without a session."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count

import numpy as np

from ...agents.evidence.tracks.findings import (
    AddTrack,
    Edit,
    Join,
    RemoveBoxes,
    SetBoxes,
    SplitFrom,
    SwapFrom,
)
from ...agents.evidence.tracks.paths import Path
from ...memory.scene import Entity, FrameBox, SceneGraph


def paths_of(graph: SceneGraph) -> list[Path]:
    return [Path.of(entity) for entity in graph.entities if entity.boxes]


def graph_of(paths: Iterable[Path], like: SceneGraph) -> SceneGraph:
    entities = tuple(
        Entity(
            id=path.id,
            label=path.label,
            boxes=tuple(
                FrameBox(frame=frame, box=path.box(at))
                for at, frame in enumerate(path.frames.tolist())
            ),
        )
        for path in paths
    )
    return SceneGraph(video=like.video, entities=entities)


def unused_id(taken: Iterable[str]) -> str:
    names = set(taken)
    return next(name for number in count(len(names) + 1) if (name := f"e{number}") not in names)


def edited(paths: Iterable[Path], edits: Iterable[Edit]) -> list[Path]:
    tracks = {path.id: path for path in paths}
    for edit in edits:
        tracks |= {path.id: path for path in _changed(tracks, edit)}
    return [path for path in tracks.values() if len(path.frames)]


def _changed(tracks: Mapping[str, Path], edit: Edit) -> list[Path]:
    if isinstance(edit, AddTrack):
        return [Path(unused_id(tracks), edit.label, edit.frames, edit.boxes)]
    path = tracks[edit.entity]
    match edit:
        case SetBoxes():
            return [_united(replace(path, frames=edit.frames, boxes=edit.boxes), path)]
        case RemoveBoxes():
            return [_united(path.before(edit.start), path.since(edit.end + 1))]
        case SplitFrom():
            return [path.before(edit.frame), replace(path.since(edit.frame), id=unused_id(tracks))]
        case SwapFrom():
            pairs = (path, tracks[edit.other]), (tracks[edit.other], path)
            return [_united(a.before(edit.frame), b.since(edit.frame)) for a, b in pairs]
        case Join():
            return [_united(tracks[edit.into], path), path.before(0)]


def _united(first: Path, second: Path) -> Path:
    """Under the first one's name, and with its box where both have one."""
    frames, rows = np.unique(np.concatenate([first.frames, second.frames]), return_index=True)
    return replace(first, frames=frames, boxes=np.concatenate([first.boxes, second.boxes])[rows])
