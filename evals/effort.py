"""What a correction costs: probes for an edit, and questions for an error."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate
from random import Random

import numpy as np

from ..memory.claims import Claim
from ..memory.operations import Reject, Rewrite
from ..memory.state import Memory
from .cases import Size
from .runs import Run
from .scorecard import judged_claims

EDITS_A_CASE = 8
SHARES_ASKED = np.linspace(0, 0.5, 26).round(2).tolist()


def count_edits(run: Run, seed: int) -> Counter[str]:
    """Change claims drawn at random, one at a time, and count the probes that each sets off."""
    session, memory, random = run.session, run.verified, Random(seed)
    rerun = run.probes
    standing = [claim for claim in memory.claims.values() if memory.status_of(claim) != "rejected"]
    counts: Counter[str] = Counter()
    for claim in random.sample(standing, min(EDITS_A_CASE, len(standing))):
        others = [value for value in memory.allowed_values(claim) if value != claim.value]
        edit = (
            Rewrite(claim=claim.id, value=random.choice(others))
            if others
            else Reject(claim=claim.id)
        )
        before = session.status().probes
        probes = session.apply(edit, supervisor="evaluation").probes - before
        counts.update({"edits": 1, "probes for edits": probes, "probes for reruns": rerun})
        if claim.type == "label":
            counts.update({"label edits": 1, "probes for label edits": probes})
        run.reset()
    return counts


def errors_left(runs: Sequence[Run], size: Size, order: str, seed: int = 0) -> list[int]:
    """Errors left when a share of the claims is checked in some order, without re-verification.

    `queue` starts from what the agents left. `score` and `random` start from the initial graph.
    """
    random = Random(seed)
    urgency: Callable[[Claim], tuple[float, ...]] = {
        "queue": lambda c: (
            c.status == "escalated",
            c.priority * (c.status == "escalated"),
            -c.belief,
        ),
        "score": lambda c: (c.type == "exist", -(c.prior or 1)),
        "random": lambda c: (random.random(),),
    }[order]
    claims, found = 0, []
    for run in runs:
        memory: Memory = run.verified if order == "queue" else run.judge.initial
        for _, claim in judged_claims(run.judge, memory, size):
            claims += 1
            if memory.status_of(claim) != "rejected":
                found.append((urgency(claim), run.judge.stands_wrong(memory, claim)))
    mended = [0, *accumulate(wrong for _, wrong in sorted(found, key=lambda f: f[0], reverse=True))]
    return [mended[-1] - mended[min(round(share * claims), len(found))] for share in SHARES_ASKED]
