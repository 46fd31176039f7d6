"""A spot check of boxes: it bounds the share of wrong ones, whatever the checks have missed."""

from itertools import accumulate
from random import Random

import numpy as np

from .claims import SPOT_CHECK, Claim, Sighted
from .doubts import doubts_in
from .errors import InputError
from .operations import Escalate, Operation, ProposeClaim, Reject, RemoveBoxes
from .spot_check import AHEAD_OF_THE_QUEUE, SpotCheckResult, upper_bound
from .state import Memory

DRAWN = "a box drawn at random"


def draw_boxes(memory: Memory, size: int) -> list[Operation]:
    """Every box is as likely as any other. They are asked in the order drawn."""
    existence = {key: memory.claim_of("exist", key) for key in memory.entities}
    tracks = [memory.entities[key] for key, c in existence.items() if c.status != "rejected"]
    starts = [0, *accumulate(len(track.boxes) for track in tracks)]
    if not starts[-1]:
        raise InputError("there is nothing to spot-check: no entity has a box")
    operations: list[Operation] = []
    first = AHEAD_OF_THE_QUEUE - len(_sampled(memory))
    drawn = Random(memory.revision).sample(range(starts[-1]), min(size, starts[-1]))
    for place, number in enumerate(drawn):
        at = int(np.searchsorted(starts, number, "right")) - 1
        track, seen = tracks[at], tracks[at].boxes[number - starts[at]]
        removal = RemoveBoxes(entity=track.id, start=seen.frame, end=seen.frame)
        proposal = ProposeClaim(
            kind="box",
            name=SPOT_CHECK,
            start=seen.frame,
            end=seen.frame,
            sightings=(Sighted(entity=track.id, frame=seen.frame, box=seen.box),),
            risk=0,
            repairs={
                "no": (removal if len(track.boxes) > 1 else Reject(claim=existence[track.id].id),)
            },
        )
        if proposal.claim not in memory.claims:
            asking = Escalate(claim=proposal.claim, priority=first - place, reason=DRAWN)
            operations += [proposal, asking]
    if not operations:
        raise InputError("there is nothing to spot-check: the boxes drawn have all been asked")
    return operations


def box_check(memory: Memory) -> SpotCheckResult | None:
    if not (sample := _sampled(memory)):
        return None
    wrong = [claim.status == "rejected" for claim in sample if claim.locked]
    return SpotCheckResult(
        answered=len(wrong),
        wrong=sum(wrong),
        open=len(sample) - len(wrong),
        upper_bound=upper_bound(sum(wrong), len(wrong)) if wrong else None,
    )


def _sampled(memory: Memory) -> list[Claim]:
    return [doubt for doubt in doubts_in(memory) if doubt.name == SPOT_CHECK]
