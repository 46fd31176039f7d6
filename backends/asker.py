"""An agent's one way to a model: the reply cache in front, retries and counting behind."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, field

from pydantic import TypeAdapter

from ..prompts import wording
from ..video.reader import Pixels
from ..video.working_copy import WorkingCopy
from .cache import DiskCache, digest, picture_digest
from .protocols import Answer, Detection, Detector, Probe, Usage, VisionModel

ATTEMPTS = 2
FRAMES_AT_ONCE = 8
DETECTIONS = TypeAdapter(list[Detection])

Progress = Callable[[str, float, float | None], None]
"""What is being done, how much of it is, and out of how much."""


@dataclass
class Asker:
    model: VisionModel
    detector: Detector
    copy: WorkingCopy
    cache: DiskCache
    count: Callable[[Usage], None]
    progress: Progress
    probes: int = 0
    detections: int = 0
    warnings: list[str] = field(default_factory=list)
    _detected: dict[tuple[int, tuple[str, ...]], list[Detection]] = field(default_factory=dict)

    @property
    def models_used(self) -> str | None:
        used = [self.detector.name] * bool(self.detections) + [self.model.name] * bool(self.probes)
        return " + ".join(dict.fromkeys(used)) or None

    def ask(self, probes: Sequence[Probe], task: str) -> dict[Probe, Answer]:
        """Every reply is cached the moment that it arrives, so a killed run repeats no call."""
        frames = sorted({view.frame for probe in probes for view in probe.views})
        pictures = {frame: picture_digest(self.copy.frame(frame)) for frame in frames}
        keys = {probe: self._key(probe, pictures) for probe in probes}
        answers = {
            probe: Answer.model_validate_json(stored)
            for probe, key in keys.items()
            if (stored := self.cache.get(key))
        }
        missing = [probe for probe in keys if probe not in answers]
        for attempt in range(ATTEMPTS):
            if missing:
                self.progress(task, len(keys) - len(missing), len(keys))
            for reply in self.model.answer(missing, self.copy.frame, alone=attempt > 0):
                good = {probe: a for probe, a in reply.answers.items() if not a.failure}
                self.cache.put(
                    {keys[probe]: a.model_dump_json().encode() for probe, a in good.items()}
                )
                self.count(reply.usage)
                answers |= reply.answers
                self.progress(task, len(answers), len(keys))
            missing = [probe for probe in missing if probe not in answers or answers[probe].failure]
        self.probes += len(keys)
        return {probe: answers.get(probe, Answer(failure="no reply")) for probe in keys}

    def _key(self, probe: Probe, pictures: dict[int, str]) -> str:
        views = [(pictures[view.frame], view.subjects, view.zoom) for view in probe.views]
        return digest(self.model.name, self.model.wording, views, astuple(probe)[1:])

    def detect_each(
        self, frames: Sequence[int], labels: Sequence[str], task: str
    ) -> Iterator[list[Detection]]:
        """In the order of `frames`. A hosted detector is asked about several at a time."""
        pool = ThreadPoolExecutor(FRAMES_AT_ONCE if self.detector.open_vocabulary else 1)
        try:
            self.progress(task, 0, len(frames))
            for done, found in enumerate(pool.map(lambda f: self.detect(f, labels), frames), 1):
                self.progress(task, done, len(frames))
                yield found
        finally:
            pool.shutdown(cancel_futures=True)

    def detect(self, frame: int, labels: Sequence[str]) -> list[Detection]:
        if (key := (frame, tuple(labels))) not in self._detected:
            self._detected[key] = self._detect(self.copy.frame(frame), labels)
        return self._detected[key]

    def _detect(self, picture: Pixels, labels: Sequence[str]) -> list[Detection]:
        self.detections += 1
        wanted = list(labels) if self.detector.open_vocabulary else []
        asked = [wording("hosted_objects"), *wanted] if wanted else []
        key = digest(self.detector.name, picture_digest(picture), asked)
        if stored := self.cache.get(key):
            return DETECTIONS.validate_json(stored)
        found, usage = self.detector.detect(picture, wanted)
        self.cache.put({key: DETECTIONS.dump_json(found)})
        self.count(usage)
        return found
