"""What an evaluation found, as it is written to results.json."""

from typing import Literal

from ..memory.record import Json, Record
from .metrics import Estimate

Metrics = dict[str, Estimate]


class Mistake(Record):
    media: str
    claim: str
    text: str
    kind: str
    belief: float
    reason: str
    picture: str
    """A JPEG, in base64."""


class Finding(Record):
    """Everything about one starting graph."""

    cases: int
    stages: dict[str, Metrics]
    """The initial graph, the verified graph, and the graph after each supervisor."""
    by_density: dict[str, Metrics]
    variants: dict[str, Metrics]
    """The `paper` preset and the ablations, with no supervisor."""
    contributions: dict[str, dict[str, float]]
    errors_left: dict[str, list[int]]
    """For each order of asking, at 0%, 2%, ... 50% of the claims."""
    reliability: list[tuple[float, float, int]]
    """Mean belief, share that is right, and n, for each tenth of belief."""
    mistakes: list[Mistake]


class Results(Record):
    format: Literal["impact-cycle/evaluation"] = "impact-cycle/evaluation"
    version: Literal[1] = 1
    folders: list[str]
    objects: str
    seed: int
    settings: Json
    starts: dict[str, Finding]

    def figures(self) -> Json:
        """Without the pictures."""
        pictures = {"starts": {"__all__": {"mistakes": {"__all__": {"picture"}}}}}
        return self.model_dump(mode="json", exclude=pictures)
