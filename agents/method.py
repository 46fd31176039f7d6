"""Every number that steers the agents, and the two presets. docs/method.md gives the reasons."""

from typing import Annotated, Literal, cast, get_args

from pydantic import AfterValidator, ConfigDict, Field

from ..contracts.authority import VERIFIERS, Verifier
from ..memory.claims import ClaimType, Source
from ..memory.kinds import KINDS
from ..memory.record import Json, Record

Share = Annotated[float, Field(ge=0, le=1)]
Signal = Literal["bias", "prior", "unscored", "looked", "kin", Verifier, Source]

TABLE_I: dict[Verifier, dict[ClaimType, float]] = {
    "local_grounding": {"exist": 1.0, "label": 1.0, "attr": 0.9, "rel": 1.0},
    "temporal_consistency": {"exist": 0.8, "label": 0.8, "attr": 0.7, "rel": 0.8},
    "global_audit": {"exist": 0.7, "label": 0.0, "attr": 0.6, "rel": 0.7},
}

# For a model that nothing was fitted to. Its confidence is mostly believed, and the three roles
# count for little more than one, since they share that model.
_ROLES = {
    "local_grounding": 0.8,
    "temporal_consistency": 0.3,
    "global_audit": 0.3,
}
WEIGHTS: dict[str, dict[str, float]] = {
    "exist": {"prior": 0.3, **_ROLES},
    "exist_with_detector": {"bias": -1.5, "detector": 0.5, "recheck": 0.15, **_ROLES},
    "exist_unscored": {"bias": 1.0, **_ROLES},
    "exist_unscored_with_detector": {"bias": 1.5, "detector": 0.5, **_ROLES},
    "exist_without_box": {"prior": 0.3, "global_audit": 0.8},
    "label": {"bias": 2.0, **_ROLES},
    "label_with_detector": {"bias": 2.0, "detector": 0.5, **_ROLES},
    "attr": {"bias": 1.5, **_ROLES},
    "rel": {"bias": 0.5, "geometry": 1.0, "lexicon": 1.0, **_ROLES},
    "rel_by_geometry": {"bias": 0.7, "geometry": 1.0, "global_audit": 0.2},
}
_IN_EVERY_TABLE = {"hosted": 1.0}
"""Until a fit says otherwise, the cascade's model is as often right as it says."""
_OTHER_KINDS = _ROLES | {source: 1.0 for source in get_args(Source) if source != "model"}


def _known_table(name: str) -> str:
    if name not in WEIGHTS and name.removesuffix("_with_detector") not in KINDS:
        raise ValueError(f"the tables are {', '.join(WEIGHTS)}")
    return name


Table = Annotated[str, AfterValidator(_known_table)]


class Method(Record):
    model_config = ConfigDict(extra="forbid")

    keyframes: int = Field(6, ge=1, le=1000, description="K: keyframes for each window.")
    window_seconds: float | None = Field(
        30.0, gt=0, description="The length of a window. Empty: the whole video is one."
    )
    looks_per_second: float | None = Field(
        5.0, gt=0, description="Detections a second where things move. Empty: on keyframes only."
    )
    dear_looks_per_second: float = Field(
        1.0, gt=0, description="The most for a detector with no quick look, such as a hosted one."
    )
    min_score: Share = Field(0.5, description="The lowest detector score that makes an entity.")
    firm_score: Share = Field(
        0.8, description="Below this DETR-like score, an entity is judged with no close look."
    )
    min_area: Share = Field(0.003, description="The smallest box, as a share of the picture.")
    entities_per_keyframe: int = Field(50, ge=1, description="The most that one keyframe adds.")
    described_per_keyframe: int = Field(3, ge=0, description="The largest get attributes.")
    pairs_per_keyframe: int = Field(4, ge=0, description="Pairs examined for an interaction.")
    relations_per_minute: int = Field(
        40, ge=0, description="The most that tracks give. A shorter video counts as a minute."
    )
    timing_probes: int = Field(2, ge=0, le=10, description="Probes to find one end of a relation.")

    verifiers: tuple[Verifier, ...] = Field(VERIFIERS, min_length=1, description="Who verifies.")
    verify_while_building: bool = Field(
        True, description="Verify each window as soon as it is built, so that questions come early."
    )
    rounds: int = Field(2, ge=1, le=10, description="r_max: rounds before a dispute is escalated.")
    local_probes: int = Field(
        100, ge=0, description="P_s: single-turn probes a keyframe and round."
    )
    temporal_probes: int = Field(2, ge=0, description="P_m: dialogues a keyframe and round.")

    check_tracks: bool = Field(
        True, description="Check the ids and boxes of tracks, and look for what they lack."
    )

    repair_at: Share | None = Field(
        0.95, description="The arbiter makes a repair that is this sure. Empty: it makes none."
    )
    repair_given: bool = Field(False, description="Let it repair a given graph's tracks too.")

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
    weights: dict[Table, dict[Signal, float]] = Field(
        cast("dict[Table, dict[Signal, float]]", WEIGHTS),
        description="The weight of each signal, for `calibrated`.",
    )
    epsilon: float = Field(0.05, gt=0, description="ε in Eq. 10.")
    alpha: float = Field(1.0, ge=0, description="α in Eq. 12.")
    beta: float = Field(1.0, ge=0, description="β in Eq. 12.")
    gamma: float = Field(0.05, ge=0, description="γ in Eq. 12.")
    accept_at: Share = Field(0.85, description="Accept a claim at this belief or more.")
    reject_at: Share = Field(0.15, description="Reject a claim at this belief or less.")
    rewrite_at: float = Field(0.8, ge=0, description="θ: the score that a correction must exceed.")
    escalate_at: float = Field(0.0, ge=0, description="θ_u: ask a person at this utility or more.")
    refer_below: Share = Field(
        0.95, description="With a cascade, a decision that is less sure goes to its model first."
    )

    def look_rate(self, quick: bool) -> float:
        """Looks a second, by a detector that has a quick look or has none."""
        rate = self.looks_per_second or self.dear_looks_per_second
        return rate if quick else min(rate, self.dear_looks_per_second)

    def weights_of(self, table: str) -> dict[str, float]:
        given = self.weights.get(table)
        own = WEIGHTS.get(table, _OTHER_KINDS) if given is None else dict[str, float](given.items())
        return _IN_EVERY_TABLE | own

    def role_weight(self, role: str, kind: str) -> float:
        """ω. For a kind that Table I lacks, all roles weigh the same."""
        rows = {str(name): dict[str, float](row.items()) for name, row in self.role_weights.items()}
        return rows.get(role, {}).get(kind, float(kind not in get_args(ClaimType)))


PRESETS: dict[str, Json] = {
    "default": {},
    "paper": {
        "keyframes": 5,
        "window_seconds": None,
        "looks_per_second": None,
        "timing_probes": 0,
        "local_probes": 5,
        "temporal_probes": 2,
        "fusion": "votes",
        "settled_at": None,
        "caption_from": 1,
        "check_tracks": False,
        "min_score": 0.8,
        "accept_at": 0.75,
        "reject_at": 0.25,
        "rewrite_at": 0.5,
        "escalate_at": 0.1,
    },
}
