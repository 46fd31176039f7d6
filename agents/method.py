"""Every number that steers the agents, and the two presets. docs/method.md gives the reasons."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from ..contracts.authority import VERIFIERS, Verifier
from ..memory.claims import ClaimType
from ..memory.record import Json, Record

Share = Annotated[float, Field(ge=0, le=1)]
Signal = Literal["bias", "prior", "unscored", Verifier, "detector", "geometry", "lexicon"]

TABLE_I: dict[Verifier, dict[ClaimType, float]] = {
    "local_grounding": {"exist": 1.0, "label": 1.0, "attr": 0.9, "rel": 1.0},
    "temporal_consistency": {"exist": 0.8, "label": 0.8, "attr": 0.7, "rel": 0.8},
    "global_audit": {"exist": 0.7, "label": 0.0, "attr": 0.6, "rel": 0.7},
}

WEIGHTS: dict[ClaimType, dict[Signal, float]] = {
    "exist": {
        "bias": -2.0,
        "prior": 0.6,
        "unscored": 4.0,
        "detector": 0.3,
        "local_grounding": 0.5,
        "temporal_consistency": 0.3,
        "global_audit": 0.3,
    },
    "label": {"bias": 3.0, "detector": 0.6, "local_grounding": 0.6, "temporal_consistency": 0.3},
    "attr": {"bias": 1.0, "local_grounding": 0.8, "temporal_consistency": 0.5},
    "rel": {
        "bias": 0.8,
        "local_grounding": 1.0,
        "temporal_consistency": 0.4,
        "global_audit": 0.3,
        "geometry": 1.0,
        "lexicon": 1.0,
    },
}


class Method(Record):
    model_config = ConfigDict(extra="forbid")

    keyframes: int = Field(6, ge=1, le=1000, description="K: keyframes for each window.")
    window_seconds: float | None = Field(
        30.0, gt=0, description="The length of a window. Empty: the whole video is one."
    )
    min_score: Share = Field(0.8, description="The lowest detector score that makes an entity.")
    min_area: Share = Field(0.003, description="The smallest box, as a share of the picture.")
    entities_per_keyframe: int = Field(20, ge=1, description="The most that one keyframe adds.")
    described_per_keyframe: int = Field(3, ge=0, description="The largest get attributes.")
    pairs_per_keyframe: int = Field(4, ge=0, description="Pairs examined for an interaction.")

    verifiers: tuple[Verifier, ...] = Field(VERIFIERS, min_length=1, description="Who verifies.")
    rounds: int = Field(2, ge=1, le=10, description="r_max: rounds before a dispute is escalated.")
    local_probes: int = Field(
        100, ge=0, description="P_s: single-turn probes a keyframe and round."
    )
    temporal_probes: int = Field(2, ge=0, description="P_m: dialogues a keyframe and round.")

    caption_from: int = Field(
        2,
        ge=1,
        description="Keyframes that a window needs for a caption, which tells of the others.",
    )
    settled_at: Share | None = Field(
        0.99, description="No close look at an entity that the detector is this sure of."
    )

    fusion: Literal["calibrated", "votes"] = Field(
        "calibrated", description="`votes` is Eq. 7-12; `calibrated` sums weighted log-odds."
    )
    role_weights: dict[Verifier, dict[ClaimType, float]] = Field(
        TABLE_I, description="Table I, for `votes`."
    )
    weights: dict[ClaimType, dict[Signal, float]] = Field(
        WEIGHTS, description="The weight of each signal, for `calibrated`."
    )
    epsilon: float = Field(0.05, gt=0, description="ε in Eq. 10.")
    alpha: float = Field(1.0, ge=0, description="α in Eq. 12.")
    beta: float = Field(1.0, ge=0, description="β in Eq. 12.")
    gamma: float = Field(0.05, ge=0, description="γ in Eq. 12.")
    accept_at: Share = Field(0.85, description="Accept a claim at this belief or more.")
    reject_at: Share = Field(0.15, description="Reject a claim at this belief or less.")
    rewrite_at: float = Field(0.8, ge=0, description="θ: the score that a correction must exceed.")
    escalate_at: float = Field(0.0, ge=0, description="θ_u: ask a person at this utility or more.")


PRESETS: dict[str, Json] = {
    "default": {},
    "paper": {
        "keyframes": 5,
        "window_seconds": None,
        "local_probes": 5,
        "temporal_probes": 2,
        "fusion": "votes",
        "settled_at": None,
        "caption_from": 1,
        "accept_at": 0.75,
        "reject_at": 0.25,
        "rewrite_at": 0.5,
        "escalate_at": 0.1,
    },
}
