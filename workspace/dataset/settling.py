"""A page of the grid, as one decision for each claim in its own session."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, Self

from pydantic import ConfigDict, Field, NonNegativeInt, model_validator

from ...memory.errors import InputError
from ...memory.ontology import Name
from ...memory.operations import Accept, Reject, Rewrite
from ...memory.record import Record
from ..conflicts import Seen
from ..session import Session
from .joint_edits import Done, Journal, Round

DONE = {"accept": "confirmed", "rewrite": "corrected", "reject": "rejected", "remove": "removed"}


class Verdict(Record):
    """What a person says of one claim of a page."""

    model_config = ConfigDict(extra="forbid")

    session: str
    claim: str
    revision: NonNegativeInt = Field(description="As the page gave it.")
    op: Literal["accept", "rewrite", "reject", "remove"] = Field(
        "accept", description="`remove` says that its object is not there at all."
    )
    value: Name | None = Field(None, description="For `rewrite`.")
    new: bool = Field(False, description="Add the value to an ontology that lacks it.")

    @model_validator(mode="after")
    def _value_goes_with_rewrite(self) -> Self:
        if (self.op == "rewrite") != (self.value is not None):
            raise ValueError("give a value with `rewrite`, and with nothing else")
        return self


def settle(
    journal: Journal, verdicts: Sequence[Verdict], round: Round, supervisor: str | None
) -> Done:
    keys = [f"{verdict.session}/{verdict.claim}" for verdict in verdicts]
    if not keys:
        raise InputError("there is nothing to settle")
    if len(set(keys)) < len(keys):
        raise InputError(f"{Counter(keys).most_common(1)[0][0]} is given twice")
    sessions = list(dict.fromkeys(verdict.session for verdict in verdicts))
    page = journal.begin("page", _summary(verdicts), supervisor, sessions=sessions, claims=keys)
    reason, made = f"on a page of the grid {page.mark}", []
    for id in page.sessions:
        own: list[int] = []
        # Last, since nothing can be said of an object once it is gone.
        for verdict in sorted((v for v in verdicts if v.session == id), key=_takes_away):
            with round.part(id, verdict.claim):
                seen = Seen(revision=verdict.revision, own=tuple(own))
                own += _decide(round.open(id), verdict, reason, supervisor, seen)
                made.append(verdict)
        if own:
            round.edited(round.open(id))
    page = journal.keep(page, stage="done" if made else "undone", summary=_summary(made))
    return round.finish(page, len(made))


def _takes_away(verdict: Verdict) -> bool:
    return verdict.op in ("reject", "remove")


def _summary(verdicts: Sequence[Verdict]) -> str:
    counts = Counter[str](verdict.op for verdict in verdicts)
    told = [f"{word} {counts[op]}" for op, word in DONE.items() if counts[op]]
    return ", ".join(told) or "settled nothing"


def _decide(
    session: Session, verdict: Verdict, reason: str, supervisor: str | None, seen: Seen
) -> list[int]:
    """Gives its revisions. Who says what an object is has seen it, and is not asked that again."""
    memory = session.memory
    claim = memory.claims.named(verdict.claim)
    if verdict.op == "remove" and claim.type not in ("exist", "label"):
        raise InputError(f"{claim.id} is no object's label: reject it instead")
    edit: Accept | Reject | Rewrite = Accept(claim=claim.id, reason=reason)
    if verdict.value is not None:
        edit = Rewrite(claim=claim.id, value=verdict.value, new=verdict.new, reason=reason)
    elif _takes_away(verdict):
        gone = memory.claim_of("exist", claim.about) if verdict.op == "remove" else claim
        edit = Reject(claim=gone.id, reason=reason)
    revisions = [session.record(edit, supervisor=supervisor, seen=seen)]
    if claim.type == "label" and not _takes_away(verdict):
        memory = session.memory
        there = memory.claim_of("exist", claim.about)
        if there.status in ("escalated", "unverified") and not there.sampled:
            with suppress(InputError):  # Somebody else has just answered that.
                also, seen = Accept(claim=there.id, reason=reason), Seen(revision=memory.revision)
                revisions.append(session.record(also, supervisor=supervisor, seen=seen))
    return revisions
