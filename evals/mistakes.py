"""The agents' worst mistakes, with a picture of each."""

from base64 import b64encode
from collections.abc import Sequence

from ..memory.claims import Claim
from ..memory.questions import statement
from ..memory.sightings import sightings
from ..video.pictures import View, render, to_jpeg
from .cases import Size
from .results import Mistake
from .runs import Run
from .scorecard import judged_claims

SHOWN = 12


def worst_mistakes(runs: Sequence[Run], size: Size) -> list[Mistake]:
    """Damage first, and then the wrong claims that were accepted most firmly."""
    found: list[tuple[float, str, Run, Claim]] = []
    for run in runs:
        judge, memory = run.judge, run.verified
        for first, now in judged_claims(judge, memory, size):
            if memory.is_retired(now):
                continue
            if judge.is_right(first) and now.status == "rejected":
                found.append((2 - now.belief, "rejected, but right", run, now))
            elif now.status == "accepted" and judge.is_right(now) is False:
                rewritten = now.value != first.value
                kind = f"rewritten from {first.value}" if rewritten else "accepted"
                truth = " or ".join(judge.right_values(now) or ["nothing"])
                found.append((rewritten + now.belief, f"{kind}, but labelled {truth}", run, now))
    worst = sorted(found, key=lambda item: -item[0])[:SHOWN]
    return [_shown(kind, run, claim) for _, kind, run, claim in worst]


def _shown(kind: str, run: Run, claim: Claim) -> Mistake:
    memory, session = run.verified, run.session
    seen = sightings(memory, claim, most=1)[0]
    frame = session.working_copy().frame(seen.frame)
    return Mistake(
        media=run.judge.case.media.name,
        claim=claim.id,
        text=statement(memory, claim),
        kind=kind,
        belief=claim.belief,
        reason=claim.reason,
        picture=b64encode(to_jpeg(render(View(seen.frame, seen.boxes, "wide"), frame))).decode(),
    )
