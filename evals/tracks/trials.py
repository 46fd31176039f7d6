"""What the checks are tried on: other people's tracks, planted errors, and the truth itself."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from pydantic import TypeAdapter

from ...agents.evidence.tracks.paths import Path
from ...formats import graph_file
from ...memory.scene import FrameBox, SceneGraph
from ...video.ingest import outline
from ..boxes import planting as of_boxes
from ..cases import Case
from . import planting as of_ids
from .editing import graph_of, paths_of
from .metrics import scores

KINDS = (*of_ids.KINDS, *of_boxes.KINDS)
QUESTIONS_A_SWITCH = 1.5
QUESTIONS_AN_ERROR = 3
TRACKS_AN_ERROR = 2

Error = of_ids.Mixup | of_boxes.Planted
Group = Literal["given", "planted", "clean"]


@dataclass(frozen=True, eq=False)
class Clip:
    """A video with true tracks."""

    case: Case

    @cached_property
    def truth(self) -> list[Path]:
        return paths_of(self.case.truth)

    @cached_property
    def rate(self) -> float:
        return outline(self.case.media).rate

    @cached_property
    def ignore(self) -> list[FrameBox]:
        beside = self.case.media.with_suffix(".graph.json")
        listed = json.loads(beside.read_bytes()).get("ignore", []) if beside.is_file() else []
        return TypeAdapter(list[FrameBox]).validate_python(listed)

    def is_gone(self, error: Error, result: SceneGraph) -> bool:
        if isinstance(error, of_ids.Mixup):
            return of_ids.gone(error, self.truth, paths_of(result))
        return of_boxes.gone(error, self.case.truth, result)


@dataclass(frozen=True, eq=False)
class Trial:
    clip: Clip
    group: Group
    name: str
    graph: SceneGraph
    questions: int | None
    """How many the oracle answers. None for all that come."""
    errors: tuple[Error, ...] = ()


def clean(clip: Clip) -> Trial:
    return Trial(clip, "clean", clip.case.media.stem, graph_of(clip.truth, clip.case.truth), None)


def given(clip: Clip) -> Iterator[Trial]:
    """For NAME.mp4, every NAME.SOMETHING.graph.json beside it or in a folder below."""
    media = clip.case.media
    for file in sorted(media.parent.rglob("*.*.graph.json")):
        if file.name.startswith(f"{media.stem}."):
            graph = graph_file.read(file)
            switches = scores(paths_of(graph), clip.truth, clip.ignore).switches
            name = str(file.relative_to(media.parent)).removesuffix(".graph.json")
            yield Trial(clip, "given", name, graph, int(QUESTIONS_A_SWITCH * switches))


def planted(
    clips: Sequence[Clip], rounds: int, seed: int, kinds: Sequence[str] = KINDS
) -> Iterator[Trial]:
    """No track gets two errors. The kind that is rarest so far is tried first."""
    rng, counts = np.random.default_rng(seed), Counter[str]()
    for number in range(1, rounds + 1):
        for clip in clips:
            graph, errors, busy = clean(clip).graph, list[Error](), set[str]()
            for _ in range(max(len(clip.truth) // TRACKS_AN_ERROR, 1)):
                rarest_first = sorted(kinds, key=lambda kind: (counts[kind], rng.random()))
                attempts = (_plant(graph, kind, rng, busy, clip.rate) for kind in rarest_first)
                if not (found := next(filter(None, attempts), None)):
                    break
                busy |= {e.id for e in set(graph.entities) ^ set(found[0].entities)}
                graph, error = found
                busy |= set(error.objects if isinstance(error, of_ids.Mixup) else ())
                errors.append(error)
                counts[error.kind] += 1
            if errors:
                name, budget = f"{clip.case.media.stem} #{number}", QUESTIONS_AN_ERROR * len(errors)
                yield Trial(clip, "planted", name, graph, budget, tuple(errors))


def _plant(
    graph: SceneGraph, kind: str, rng: np.random.Generator, busy: set[str], rate: float
) -> tuple[SceneGraph, Error] | None:
    if kind in of_boxes.KINDS:
        return of_boxes.plant(graph, kind, rng, busy, rate)
    found = of_ids.plant(paths_of(graph), kind, rng, busy, rate)
    return found and (graph_of(found[0], graph), found[1])
