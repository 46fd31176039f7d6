"""From the memory and the models to the arrays that the checks of boxes read."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from threading import Lock
from weakref import WeakKeyDictionary, proxy

import numpy as np

from ....memory import lexicon
from ....memory.state import Memory
from ....video.looks import looks_between, on_the_beat
from ....video.reader import Pixels
from ....video.working_copy import WorkingCopy
from ...common.toolkit import Toolkit
from ..tracks.paths import Path
from ..tracks.sweep import paths_in
from .scene import Scene
from .succession import succeeding
from .verdicts import Verdict, along
from .witnesses import Motion, Sight, Witnesses

TASK = "Watching the boxes"
READ_TOGETHER = 25
"""Pictures. To decode one of the copy, those before it have to be decoded anyway."""


@dataclass
class _Kept:
    """What outlasts one re-check."""

    beats: list[int]
    motion: Motion
    sights: dict[tuple[str, tuple[str, ...]], dict[int, Sight]] = field(default_factory=dict)
    scenes: dict[object, Scene] = field(default_factory=dict)
    """The last few: the verifiers run side by side, and ask for the same."""
    lock: Lock = field(default_factory=Lock)


_kept: WeakKeyDictionary[WorkingCopy, _Kept] = WeakKeyDictionary()


def detector_watches(memory: Memory, kit: Toolkit) -> bool:
    """Only one whose scores are known does, and a hosted one is not paid to watch a video."""
    return bool(kit.asker and kit.witness and (kit.asker.can_watch or memory.footage.frames == 1))


def scene_of(memory: Memory, kit: Toolkit, start: int, end: int) -> Scene:
    """The tracks on these frames, with the witnesses that the session has."""
    start, end = max(start, 0), min(end, memory.footage.frames - 1)
    if (holder := kit.asker or kit.video) is None:
        return Scene(_paths(memory, start, end), Witnesses(), memory.footage)
    copy = holder.copy
    kept = _kept.get(copy) or _kept.setdefault(copy, _first_kept(copy))
    with kept.lock:
        key = memory.revision, start, end, detector_watches(memory, kit)
        if key not in kept.scenes:
            paths, sampling = _paths(memory, start, end), memory.footage.sampling
            frames = _labelled(copy, paths) if sampling and sampling.step > 1 else kept.beats
            frames = frames[bisect_left(frames, start) : bisect_right(frames, end)]
            if not memory.header.imported and detector_watches(memory, kit):
                frames = looks_between(memory.footage, kit.method.look_rate(quick=True), start, end)
            new = Scene(paths, _witnesses(memory, kit, kept, frames), memory.footage)
            scene = succeeding(kept.scenes.values(), new)
            kept.scenes = dict([*kept.scenes.items(), (key, scene)][-3:])
        return kept.scenes[key]


def _paths(memory: Memory, start: int, end: int) -> list[Path]:
    """A file may have boxes past the video's end, of which nothing can be shown."""
    frames = memory.footage.frames
    return [path.before(frames) for path in paths_in(memory, start, end) if path.start < frames]


def _witnesses(memory: Memory, kit: Toolkit, kept: _Kept, frames: list[int]) -> Witnesses:
    asker, witness = kit.asker, kit.witness
    if not (asker and witness and detector_watches(memory, kit)):
        return Witnesses(frames, motion=kept.motion)
    words = tuple(witness.labels or [lexicon.senses(name)[0] for name in memory.ontology.labels])
    known = kept.sights.setdefault((asker.detector.name, words), {})
    if new := [frame for frame in frames if frame not in known]:
        still = memory.footage.frames == 1
        found = {0: asker.detect(0, words)} if still else asker.watch(new, words, TASK)
        known |= {frame: Sight.of(detections) for frame, detections in found.items()}
    meanings = {word: memory.ontology.labels_meant_by(word) for word in words}
    return Witnesses(frames, {frame: known[frame] for frame in frames}, meanings, kept.motion)


def verdict_on(memory: Memory, kit: Toolkit, entity: str) -> Verdict | None:
    """The detector's word along a track that the user brought. None where it did not watch it."""
    extent, footage = memory.entities[entity].extent, memory.footage
    if not (extent and footage.frames > 1 and memory.header.imported and kit.method.check_tracks):
        return None
    if not detector_watches(memory, kit):
        return None
    # Whole minutes, so that the tracks of one minute share a scene.
    minute = round(60 * footage.rate)
    end = (extent[1] // minute + 1) * minute
    scene = scene_of(memory, kit, extent[0] // minute * minute, end)
    return next((along(scene, path) for path in scene.paths if path.id == entity), None)


def _labelled(copy: WorkingCopy, paths: Sequence[Path]) -> list[int]:
    """A sparse file is watched where it has boxes: between them nobody has said anything."""
    frames = np.unique(np.concatenate([np.empty(0), *(path.frames for path in paths)])).astype(int)
    if copy.why_not_exact():
        frames = np.intersect1d(frames, copy.footage.samples)
    return on_the_beat(copy.footage, frames.tolist())


def _first_kept(copy: WorkingCopy) -> _Kept:
    beats = on_the_beat(copy.footage, copy.footage.samples)
    # What is kept for a copy must not keep that copy alive.
    return _Kept(beats, motion_in(proxy(copy), beats))


def motion_in(copy: WorkingCopy, beats: Sequence[int]) -> Motion:
    place = {frame: at for at, frame in enumerate(beats)}

    def pictures(frame: int) -> Iterator[tuple[int, Pixels]]:
        if frame not in place:
            return copy.exact_frames([frame])
        first = place[frame] // READ_TOGETHER * READ_TOGETHER
        return copy.scan(beats[first : first + READ_TOGETHER])

    return Motion(pictures, copy.footage.width, copy.footage.height)
