"""What the arbiter makes of what was learnt. It asks no model, and touches nothing locked.

Look-alikes may raise a question or settle one, and name a track that has no name. They never
replace a label: that is for a person, who is offered their suggestion first.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from scipy.special import expit

from ...memory.claims import Claim
from ...memory.dependencies import closure, dependency_graph
from ...memory.operations import Accept, AddEvidence, Escalate, Operation, Rewrite, Schedule
from ...memory.state import Memory
from ..arbitration import CANDIDATES
from ..evidence.sources import look_alikes
from ..fusion.signals import log_odds
from ..method import Method
from .labels import OTHER, Labels
from .learnt import SUSPECT_FROM, Learnt
from .lesson import NAMED, Lesson, lesson_of

ROLE: Literal["local_grounding"] = "local_grounding"
GROUNDS = 1.0
"""The log-odds that learning must add or take away to settle or to raise a question."""
FEWEST_EXAMPLES = 3
SETTLED_BELOW = 0.02
WORTH_TELLING, WORTH_TELLING_IN_ODDS = 0.01, 0.25
"""A smaller change of a belief is not written, or every answer would rewrite every session."""


class Verdict(NamedTuple):
    value: str
    wrong: float
    accepted: bool


def verdict_on(learnt: Learnt, at: int, naming: bool) -> Verdict | None:
    """None if learning has no business with this label."""
    claim, labels, wrong = learnt.claims[at], learnt.labels, float(learnt.wrong[at])
    lesson = claim.lesson
    if claim.decider or claim.state == "rejected":
        return None
    if labels.nameless[at]:
        if not (labels.seen[at] or lesson.named) or (lesson.named and not naming):
            return None
        if labels.like[at] == OTHER or not naming:
            return Verdict(claim.given if lesson.named else claim.value, 1.0, False)
        # A name stays a question: from a few examples, even a sure one is often wrong.
        return Verdict(labels.names[labels.like[at]], float(expit(-learnt.odds[at])), False)
    heard = labels.seen[at] or labels.was_corrected(claim.value)
    if not lesson.stakes or not (heard or lesson.told is not None):
        return None
    grounded = labels.was_corrected(claim.value) or _is_like_another_class(labels, at, claim.value)
    doubted = grounded and wrong >= SUSPECT_FROM and learnt.odds[at] <= lesson.odds - GROUNDS
    if lesson.accepted:
        return Verdict(claim.value, wrong, not doubted)
    vouched = claim.value in labels.teachers and labels.by_looks[at] >= GROUNDS
    settled = bool(vouched and wrong < SETTLED_BELOW)
    # What the arbiter thought not worth a question does not become one for no new reason.
    if claim.state == "unverified" and not (doubted or settled):
        return None
    return Verdict(claim.value, wrong, settled)


def _is_like_another_class(labels: Labels, at: int, value: str) -> bool:
    """In a small store, every track is most like something."""
    like, gallery = labels.like[at], labels.gallery
    if not gallery or labels.names[like] == value:
        return False
    # One that is like no class at all stands out only among enough of its own.
    return bool(gallery.counts[like or labels.place_of(value)] >= FEWEST_EXAMPLES)


def is_news(learnt: Learnt, at: int, naming: bool) -> bool:
    """Whether its session, as it was read, has yet to hear of it."""
    claim, verdict = learnt.claims[at], verdict_on(learnt, at, naming)
    standing = Verdict(claim.value, claim.risk, claim.state in ("accepted", "corrected"))
    return verdict is not None and _differs(verdict, standing, claim.lesson, learnt.rival(at))


def _differs(new: Verdict, old: Verdict, lesson: Lesson, rival: str | None) -> bool:
    moved = abs(log_odds(new.wrong) - log_odds(old.wrong)) > WORTH_TELLING_IN_ODDS
    return (
        lesson.told is None
        or (new.value, new.accepted) != (old.value, old.accepted)
        or (moved and abs(new.wrong - old.wrong) > WORTH_TELLING)
        or (new.wrong >= SUSPECT_FROM and rival not in (None, new.value, lesson.told))
    )


def hear(
    memory: Memory, method: Method, learnt: Learnt, places: Sequence[int], naming: bool
) -> tuple[list[Operation], list[Operation]]:
    """The verifier's write and the arbiter's. A claim that has moved on since is passed over."""
    evidence: list[Operation] = []
    rulings: list[Operation] = []
    for at in places:
        known, claim = learnt.claims[at], memory.claims.get(learnt.claims[at].claim)
        if claim is None or claim.locked or claim.sampled or memory.status_of(claim) == "rejected":
            continue
        lesson, verdict = lesson_of(memory, claim, method), verdict_on(learnt, at, naming)
        same = lesson and (claim.value, lesson.shape) == (known.value, known.lesson.shape)
        if not (same and lesson and verdict):
            continue
        if verdict.value not in (claim.value, *memory.allowed_values(claim)):
            verdict = Verdict(claim.value, 1.0, False)
        standing = Verdict(claim.value, 1 - claim.belief, claim.status == "accepted")
        rival = learnt.rival(at)
        if _differs(verdict, standing, lesson, rival) or _can_offer(memory, claim, rival):
            item = look_alikes.on_label(ROLE, learnt, at, claim)
            evidence.append(AddEvidence(evidence=item))
            rulings += _rulings(memory, claim, learnt, at, verdict, item.reason)
    return evidence, [*rulings, *_checks_again(memory, rulings)]


def _can_offer(memory: Memory, claim: Claim, rival: str | None) -> bool:
    """The suggestion may have joined the ontology only now."""
    lacking = rival in memory.allowed_values(claim) and rival not in claim.candidates
    return claim.status == "escalated" and lacking and rival != claim.value


def _rulings(
    memory: Memory, claim: Claim, learnt: Learnt, at: int, verdict: Verdict, reason: str
) -> Iterator[Operation]:
    labels, belief = learnt.labels, round(1 - verdict.wrong, 4)
    stakes = learnt.claims[at].lesson.stakes or 1.0
    named = labels.nameless[at] and verdict.value != learnt.claims[at].given
    if named and (learnt.claims[at].lesson.named or verdict.value != claim.value):
        reason = f"{NAMED}: {reason}"
    if verdict.value != claim.value:
        yield Rewrite(claim=claim.id, value=verdict.value, belief=belief, reason=reason)
    elif verdict.accepted:
        yield Accept(claim=claim.id, belief=belief, reason=reason)
    if not verdict.accepted:
        # The session's own sources may have a suggestion too, which only a firm one displaces.
        offered = [learnt.rival(at), *claim.candidates[:1], *learnt.rivals(at), *claim.candidates]
        allowed = set(memory.allowed_values(claim)) - {verdict.value}
        yield Escalate(
            claim=claim.id,
            belief=belief,
            priority=round(stakes * verdict.wrong, 4),
            candidates=tuple(v for v in dict.fromkeys(offered) if v and v in allowed)[:CANDIDATES],
            reason=reason,
        )


def _checks_again(memory: Memory, rulings: Sequence[Operation]) -> list[Schedule]:
    """Attributes and relations were asked about under the old name."""
    renamed = [ruling.claim for ruling in rulings if isinstance(ruling, Rewrite)]
    affected = closure(dependency_graph(memory, around=renamed), renamed) - set(renamed)
    again = tuple(key for key in memory.in_order(affected) if not memory.claims[key].locked)
    reason = "to be checked again: its subject was named"
    return [Schedule(claims=again, afresh=True, reason=reason)] if again else []
