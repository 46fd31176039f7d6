"""A case with its witnesses, so that the checks of boxes can be run on it without a session."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path as FilePath
from typing import Self

from ...agents.evidence.boxes.scene import Scene
from ...agents.evidence.boxes.watching import TASK, motion_in
from ...agents.evidence.boxes.witnesses import Sight, Witnesses
from ...agents.evidence.tracks.paths import Path
from ...backends.asker import Asker
from ...backends.cache import DiskCache
from ...backends.local.detector import DEFAULT_DETECTOR, LocalDetector
from ...backends.local.vision import DEFAULT_MODEL, LocalVisionModel
from ...backends.protocols import Detection
from ...memory.footage import Footage
from ...memory.ontology import Ontology
from ...memory.scene import SceneGraph
from ...video.ingest import ingest
from ...video.looks import on_the_beat
from ...video.working_copy import WorkingCopy
from ..cases import Case

COCO = Ontology.built_in("coco")


@dataclass(frozen=True)
class Watched:
    name: str
    truth: SceneGraph
    footage: Footage
    witnesses: Witnesses
    detections: Sequence[Detection] = ()
    """Of a picture, as the detector gave them."""

    @classmethod
    def of(cls, case: Case, scratch: FilePath, cache: DiskCache | None) -> Self:
        """With the default detector, whose replies are kept in `cache`. Without one, with none."""
        path = scratch / f"{case.media.stem}.mp4"
        footage = ingest(case.media, path)
        copy, beats = WorkingCopy(path, footage), on_the_beat(footage, footage.samples)
        if cache is None:
            pixels = Witnesses(beats, motion=motion_in(copy, beats))
            return cls(case.media.stem, case.truth, footage, pixels)
        models = LocalVisionModel(DEFAULT_MODEL, cache), LocalDetector(DEFAULT_DETECTOR)
        asker = Asker(*models, copy, cache, lambda _: None, lambda *_: None)
        still = footage.frames == 1
        found = {0: asker.detect(0, ())} if still else asker.watch(beats, (), TASK)
        witnesses = Witnesses(
            beats,
            {frame: Sight.of(detections) for frame, detections in found.items()},
            {word: COCO.labels_meant_by(word) for word in COCO.labels},
            motion_in(copy, beats),
        )
        return cls(case.media.stem, case.truth, footage, witnesses, found[0] if still else ())

    def without_detector(self) -> Self:
        return replace(self, witnesses=replace(self.witnesses, sights={}))

    def scene(self, paths: Sequence[Path]) -> Scene:
        return Scene(paths, self.witnesses, self.footage)
