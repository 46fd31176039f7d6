"""An agent's one way to a model: the reply cache in front, retries and counting behind."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple, dataclass, field
from statistics import mode

from pydantic import TypeAdapter

from ..video.reader import Pixels
from ..video.working_copy import WorkingCopy
from . import bad_replies
from .bad_replies import UnusableDetections, WrongBoxScale
from .cache import DiskCache, digest, picture_digest
from .protocols import Answer, Detection, Detector, Probe, Usage, VisionModel

FRAMES_AT_ONCE = 8
DETECTIONS = TypeAdapter(list[Detection])
NO_REPLY = Answer(failure="no reply")

Progress = Callable[[str, float, float | None], None]
"""What is being done, how much of it is, and out of how much."""
Search = list[Detection] | UnusableDetections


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
    """For the session's status."""
    _detected: dict[tuple[int, tuple[str, ...]], Search] = field(default_factory=dict)

    @property
    def models_used(self) -> str | None:
        used = [self.detector.name] * bool(self.detections) + [self.model.name] * bool(self.probes)
        return " + ".join(dict.fromkeys(used)) or None

    def ask(self, probes: Sequence[Probe], task: str) -> dict[Probe, Answer]:
        """A probe that fails is asked once more, alone. Raises if the model itself is at fault."""
        frames = sorted({view.frame for probe in probes for view in probe.views})
        pictures = {frame: picture_digest(self.copy.frame(frame)) for frame in frames}
        keys = {probe: self._probe_key(probe, pictures) for probe in probes}
        answers = {
            probe: self.cache.read(key, Answer.model_validate_json) or NO_REPLY
            for probe, key in keys.items()
        }
        missing = _failures(answers)
        if missing and (failed := self._fill(answers, keys, task, alone=False)):
            if len(failed) > len(missing) / 2:
                self._require_usable_model(failed)
            lost = self._fill(answers, keys, task, alone=True)
            self._warn(
                bad_replies.probe_warning(self.model.name, cause, probe not in lost)
                for probe, cause in (failed | lost).items()
            )
        self.probes += len(keys)
        return answers

    def _fill(
        self, answers: dict[Probe, Answer], keys: dict[Probe, str], task: str, alone: bool
    ) -> dict[Probe, str]:
        """Every reply is cached the moment that it arrives, so a killed run repeats no call."""
        missing = list(_failures(answers))
        self.progress(task, done := len(keys) - len(missing), len(keys))
        for reply in self.model.answer(missing, self.copy.frame, alone=alone):
            good = {probe: a for probe, a in reply.answers.items() if not a.failure}
            self.cache.put({keys[probe]: a.model_dump_json().encode() for probe, a in good.items()})
            self.count(reply.usage)
            answers |= reply.answers
            self.progress(task, done := done + len(reply.answers), len(keys))
        return _failures(answers)

    def _require_usable_model(self, failed: dict[Probe, str]) -> None:
        for control in bad_replies.control_probes(self.copy.footage.keyframes, failed):
            for reply in self.model.answer([control], self.copy.frame):
                self.count(reply.usage)
                if not reply.answers.get(control, NO_REPLY).failure:
                    return
        raise bad_replies.unusable_model(self.model.name, mode(failed.values()))

    def _warn(self, warnings: Iterable[str]) -> None:
        self.warnings[:] = dict.fromkeys([*self.warnings, *warnings])

    def _probe_key(self, probe: Probe, pictures: dict[int, str]) -> str:
        views = [(pictures[view.frame], view.subjects, view.zoom) for view in probe.views]
        return digest(self.model.name, self.model.wording, views, astuple(probe)[1:])

    def detect(self, frame: int, labels: Sequence[str]) -> list[Detection]:
        return self._detect_together([frame], labels)[0]

    def detect_each(
        self, frames: Sequence[int], labels: Sequence[str], task: str
    ) -> Iterator[list[Detection]]:
        """In the order of `frames`. A hosted detector is asked about several at a time."""
        at_once = FRAMES_AT_ONCE if self.detector.open_vocabulary else 1
        self.progress(task, 0, len(frames))
        for start in range(0, len(frames), at_once):
            found = self._detect_together(frames[start : start + at_once], labels)
            self.progress(task, start + len(found), len(frames))
            yield from found

    def _detect_together(
        self, frames: Sequence[int], labels: Sequence[str]
    ) -> list[list[Detection]]:
        if new := [frame for frame in frames if (frame, tuple(labels)) not in self._detected]:
            try:
                with ThreadPoolExecutor(len(new)) as pool:
                    outcomes = pool.map(lambda frame: self._search(frame, labels), new)
                    searches = dict(zip(new, outcomes, strict=True))
            except WrongBoxScale as error:
                self.cache.forget(self._search_key(self.copy.frame(f), labels) for f in new)
                raise bad_replies.unusable_detector(self.detector.name, error) from None
            if failed := {f: s for f, s in searches.items() if isinstance(s, UnusableDetections)}:
                self._require_usable_detector(searches, list(failed.values()), labels)
                self._warn(bad_replies.search_warnings(self.detector.name, failed))
            self._detected |= {(frame, tuple(labels)): s for frame, s in searches.items()}
            self.detections += len(new)
        return [_found(self._detected[frame, tuple(labels)]) for frame in frames]

    def _require_usable_detector(
        self, searches: dict[int, Search], errors: list[UnusableDetections], labels: Sequence[str]
    ) -> None:
        def shows_it_works(search: Search) -> bool:
            # A model that cannot write a box still gets an empty scene right.
            return bool(_found(search)) or (search == [] and all(e.refused for e in errors))

        others = bad_replies.control_frames(self.copy.footage.keyframes, searches)
        controls = (self._run_detector(self.copy.frame(frame), labels) for frame in others)
        if not (any(map(shows_it_works, searches.values())) or any(map(shows_it_works, controls))):
            raise bad_replies.unusable_detector(self.detector.name, errors[0])

    def _search(self, frame: int, labels: Sequence[str]) -> Search:
        picture = self.copy.frame(frame)
        key = self._search_key(picture, labels)
        if (stored := self.cache.read(key, DETECTIONS.validate_json)) is not None:
            return stored
        if isinstance(search := self._run_detector(picture, labels), list):
            self.cache.put({key: DETECTIONS.dump_json(search)})
        return search

    def _run_detector(self, picture: Pixels, labels: Sequence[str]) -> Search:
        try:
            found, usage = self.detector.detect(picture, self._wanted(labels))
        except UnusableDetections as error:
            return error
        self.count(usage)
        return list(found)

    def _wanted(self, labels: Sequence[str]) -> list[str]:
        return list(labels) if self.detector.open_vocabulary else []

    def _search_key(self, picture: Pixels, labels: Sequence[str]) -> str:
        wanted = self._wanted(labels)
        asked = [getattr(self.detector, "wording", ""), *wanted] if wanted else []
        return digest(self.detector.name, picture_digest(picture), asked)

    @property
    def can_watch(self) -> bool:
        """Whether the detector has a look that is cheap enough for many frames a second."""
        return hasattr(self.detector, "glance")

    def watch(
        self, frames: Sequence[int], labels: Sequence[str], task: str
    ) -> dict[int, list[Detection]]:
        """The detector's quick look at many frames. Cached ones are not decoded."""
        glance = getattr(self.detector, "glance", self.detector.detect)
        wanted = self._wanted(labels)
        video = self.copy.footage.fingerprint or str(self.copy.path)
        keys = {f: digest(self.detector.name, "glance", video, f, wanted) for f in sorted(frames)}
        stored = {f: self.cache.read(key, DETECTIONS.validate_json) for f, key in keys.items()}
        found = {frame: seen for frame, seen in stored.items() if seen is not None}
        new = [frame for frame in keys if frame not in found]
        held = all(self.copy.footage.nearest_sample(frame) == frame for frame in new)
        for frame, picture in (self.copy.scan if held else self.copy.exact_frames)(new):
            self.progress(task, len(found), len(keys))
            found[frame], usage = glance(picture, wanted)
            self.cache.put({keys[frame]: DETECTIONS.dump_json(found[frame])})
            self.count(usage)
        self.detections += len(keys)
        return {frame: found[frame] for frame in keys}


def _failures(answers: dict[Probe, Answer]) -> dict[Probe, str]:
    return {probe: answer.failure for probe, answer in answers.items() if answer.failure}


def _found(search: Search) -> list[Detection]:
    return search if isinstance(search, list) else search.salvaged
