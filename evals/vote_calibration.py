"""Choosing the constants that the paper leaves open: ε of Eq. 10, and α, β, γ and θ of Eq. 12."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from ..agents.method import Method
from .examples import Example

EPSILONS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0)
BETAS, GAMMAS = (1.0, 0.5, 2.0, 4.0), (0.05, 0.01, 0.2)
"""Beside α = 1, since only their ratios matter. Of equally good ones, the first is taken."""


def fit_epsilon(examples: Sequence[Example], method: Method) -> float:
    """The one under which the truth is likeliest."""

    def likelihood(epsilon: float) -> float:
        trial = method.model_copy(update={"epsilon": epsilon})
        beliefs = ((example.fused(trial).belief, example.right) for example in examples)
        return float(np.log([belief if right else 1 - belief for belief, right in beliefs]).sum())

    return max(EPSILONS, key=likelihood)


def fit_utility(examples: Sequence[Example], method: Method, ask_share: float) -> dict[str, float]:
    """Those under which that share of questions reaches the most errors and their dependants."""
    undecided = [
        example
        for example in examples
        if (fused := example.fused(method)).correction_belief is None
        and fused.belief < method.accept_at
        and (not example.rejectable or fused.belief > method.reject_at)
    ]
    asked = round(ask_share * len(examples))

    def queue(constants: dict[str, float]) -> list[tuple[float, int]]:
        trial = method.model_copy(update=constants)
        worth = [
            (x.fused(trial).utility, (not x.right) * (1 + x.dossier.impact)) for x in undecided
        ]
        return sorted(worth, key=lambda pair: -pair[0])

    def reached(constants: dict[str, float]) -> int:
        """Summed over every length of the queue, so that reaching an error sooner counts."""
        return sum(harm * (asked - at) for at, (_, harm) in enumerate(queue(constants)[:asked]))

    best = max(
        ({"alpha": 1.0, "beta": beta, "gamma": gamma} for beta, gamma in product(BETAS, GAMMAS)),
        key=reached,
    )
    unasked = queue(best)[asked:]
    return best | {"escalate_at": round(unasked[0][0], 2) if unasked else 0.0}
