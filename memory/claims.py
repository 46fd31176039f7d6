"""The typed claims C of Eq. 3, and the evidence Z of Eq. 6."""

from typing import Literal, get_args

from pydantic import Field, NonNegativeInt

from .geometry import Box
from .record import Record

ClaimType = Literal["exist", "label", "attr", "rel"]
"""The kinds of which the scene graph itself is made. `kinds/` has these and all others."""
Status = Literal["unverified", "accepted", "rejected", "escalated"]
Verdict = Literal[-1, 0, 1]
Source = Literal["model", "detector", "recheck", "geometry", "lexicon", "hosted"]
"""`model` is a verifier's own vision model, and `hosted` is the cascade's."""
Taught = Literal["look_alikes", "answers"]
"""What the rest of the store says. It is weighed after the session's own sources, not with them."""
TAUGHT: tuple[Taught, ...] = get_args(Taught)

PRESENT = "present"
"""The value of every existence claim."""
UNKNOWN_LABEL = "unknown"
"""What an entity is called once its label is rejected and no other is given."""
SPOT_CHECK = "spot check"
"""The reason of a claim that was drawn for one, until a person answers it."""


def is_empty(value: object) -> bool:
    return value is None or value is False or value == ()


class Sighted(Record):
    """One box on one frame, which a claim or a question points at."""

    entity: str | None
    """None for something that is not in the graph."""
    frame: NonNegativeInt
    box: Box


class Claim(Record):
    id: str
    type: str
    """The name of its kind."""
    about: str
    """An entity's id, or a relation's for `rel`."""
    name: str | None = None
    """Which attribute, for `attr`."""
    value: str
    status: Status = "unverified"
    belief: float = 0.5
    risk: float | None = Field(None, exclude_if=is_empty)
    """For a doubt, the chance that the graph is wrong. Elsewhere that is 1 - belief."""
    locked: bool = False
    reason: str = ""
    """Why it has this status."""
    prior: float | None = None
    """The score that its maker gave it."""
    start: int = 0
    """The frame where its subject first appears, which assigns it to a window."""
    end: int | None = Field(None, exclude_if=is_empty)
    sightings: tuple[Sighted, ...] = Field((), exclude_if=is_empty)
    repairs: str | None = Field(None, exclude_if=is_empty)
    """The digest of what each answer leads to. These three are a `SightedKind`'s."""
    due: int = 0
    """The round of verification that it waits for, or 0."""
    referred: bool = Field(False, exclude_if=is_empty)
    """In that round only the cascade's model looks at it."""
    priority: float = 0.0
    shown_on: int | None = Field(None, exclude_if=is_empty)
    """The frame that its question shows."""
    candidates: tuple[str, ...] = ()
    """Other values to offer a person."""
    rewrites: int = 0
    left_unnamed: bool = Field(False, exclude_if=is_empty)
    """For a rejected label: a person was asked for another, and gave none."""

    @property
    def sampled(self) -> bool:
        return self.status == "escalated" and self.reason == SPOT_CHECK


class Evidence(Record):
    role: str
    claim: str
    value: str
    """The value that was examined."""
    round: int = 1
    verdict: Verdict
    confidence: float = Field(ge=0, le=1)
    support: float | None = Field(default=None, ge=0, le=1)
    """The raw chance that the source gave to `value`. None if it could not tell."""
    alternatives: dict[str, float] = {}
    """The chance that it gave to the likeliest other values."""
    reason: str = ""
    frames: tuple[int, ...] = ()
    source: Source | Taught = "model"
    model: str | None = None
    """The name of the model that gave it, if one did."""
    valid: bool = True
    """False when the probe failed, which is not the same as abstaining."""

    @property
    def candidate(self) -> str | None:
        """The correction that this evidence speaks for: o in Eq. 11."""
        best = max(self.alternatives, key=self.alternatives.__getitem__, default=None)
        return best if best and self.alternatives[best] > (self.support or 0) else None
