"""What an agent may ask of a model, with no provider in sight."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from ..memory.geometry import Box
from ..memory.record import Record
from ..video.pictures import View
from ..video.reader import Pixels
from .segmenting import Segmenter
from .usage import Usage as Usage

Frames = Callable[[int], Pixels]
Vector = NDArray[np.float32]

NONE_OF_THESE = "none of these"


@dataclass(frozen=True)
class Probe:
    """Pictures, a question and options.

    `one`: exactly one option is right, and the scores sum to 1.
    `each`: the question has a `{}` for the option; each is answered yes or no on its own.
    `text`: a few free sentences.
    """

    views: tuple[View, ...]
    question: str
    options: tuple[str, ...] = ()
    kind: Literal["one", "each", "text"] = "one"
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """Other words for an option, for a model that answers in its own words."""
    context: str = ""
    """What is already known: a caption, or earlier answers."""


class Answer(Record):
    scores: dict[str, float] = {}
    """The chance of each option. Empty when the model cannot tell."""
    text: str = ""
    failure: str = ""
    """Why there is no answer. A failure is not an abstention, and is never cached."""


@dataclass(frozen=True)
class Reply:
    """What one call to a model brought back."""

    answers: dict[Probe, Answer]
    usage: Usage


class VisionModel(Protocol):
    @property
    def name(self) -> str:
        """Goes into the provenance and the cache key."""

    @property
    def wording(self) -> str:
        """The templates that it wraps a probe in, for the cache key."""

    def answer(
        self, probes: Sequence[Probe], frames: Frames, alone: bool = False
    ) -> Iterator[Reply]:
        """One reply for each call, as soon as it ends. Raises BackendError if unusable.

        With `alone`, each probe gets a call of its own.
        """


class Detection(Record):
    label: str
    score: float
    box: Box


class Detector(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def open_vocabulary(self) -> bool:
        """Whether it looks for the labels that it is given, or only for its own."""

    def detect(self, picture: Pixels, labels: Sequence[str]) -> tuple[list[Detection], Usage]:
        """Doubtful objects too: the caller filters."""


class Embedder(Protocol):
    @property
    def name(self) -> str: ...

    def embed(self, picture: Pixels, boxes: Sequence[Box]) -> Sequence[Vector]:
        """One for each box. Those of things that look alike point the same way."""


@dataclass(eq=False)
class Models:
    """Models of your own. What is left out follows the settings.

    Each may have a `profile`, which says what it knows and how far it is believed.
    """

    vision: VisionModel | None = None
    """Takes the place of the backend `local`'s default model."""
    detector: Detector | None = None
    """Takes the place of any backend's detector."""
    segmenter: Segmenter | None = None
    """Takes the place of SAM 2.1."""
    embedder: Embedder | None = None
    """Takes the place of DINOv2, and is used with any backend."""
