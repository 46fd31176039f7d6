"""Operations on the status and value of claims."""

from typing import Any, Literal

from pydantic import Field, NonNegativeInt
from pydantic.json_schema import SkipJsonSchema

from ..claims import Status, is_empty
from ..draft import Draft
from ..errors import InputError
from ..naming import NAMING_PRIORITY
from ..ontology import Name
from ..scene import Chance
from .base import BaseOperation, admit_value, live_claim


class Decision(BaseOperation):
    claim: str
    belief: SkipJsonSchema[Chance | None] = None
    """The arbiter's. A person is certain."""

    def settle(self, draft: Draft, status: Status, **fields: Any) -> None:
        """A person's decision locks its claim."""
        claim = live_claim(draft, self.claim)
        locked = draft.by_human and status != "escalated"
        belief = claim.belief if self.belief is None else self.belief
        draft.update(
            "claims",
            claim.id,
            status=status,
            belief=float(status == "accepted") if locked else belief,
            locked=locked,
            reason=self.reason,
            due=0,
            **fields,
        )
        if claim.referred:
            draft.update("claims", claim.id, referred=False)
        if claim.left_unnamed and status != "rejected":
            draft.update("claims", claim.id, left_unnamed=False)


class Accept(Decision):
    """The claim is right."""

    op: Literal["accept"] = "accept"

    def apply(self, draft: Draft) -> None:
        self.settle(draft, "accepted")


class Reject(Decision):
    """The claim is wrong. Rejecting an entity's existence retires all that is said of it."""

    op: Literal["reject"] = "reject"

    def apply(self, draft: Draft) -> None:
        self.settle(draft, "rejected")
        if draft.rules >= 2 and draft.claims[self.claim].type == "label":
            draft.update("claims", self.claim, priority=NAMING_PRIORITY)


class LeaveUnnamed(BaseOperation):
    """None of the ontology's labels fits the entity whose label was rejected."""

    op: Literal["leave_unnamed"] = "leave_unnamed"
    claim: str

    def apply(self, draft: Draft) -> None:
        draft.update("claims", live_claim(draft, self.claim).id, left_unnamed=True)


class Rewrite(Decision):
    """Give the claim another value, and accept that."""

    op: Literal["rewrite"] = "rewrite"
    value: Name
    new: bool = Field(default=False, description="Add the value to the ontology if it is missing.")

    def apply(self, draft: Draft) -> None:
        claim = live_claim(draft, self.claim)
        if claim.type == "exist":
            raise InputError(f"{claim.id} says that an entity exists: accept or reject it")
        admit_value(draft, claim, self.value, self.new)
        rewrites = claim.rewrites + (self.value != claim.value)
        self.settle(draft, "accepted", value=self.value, rewrites=rewrites)


class Escalate(Decision):
    op: Literal["escalate"] = "escalate"
    priority: float = 0.0
    candidates: tuple[str, ...] = ()
    shown_on: NonNegativeInt | None = None

    def apply(self, draft: Draft) -> None:
        for value in self.candidates:
            admit_value(draft, draft.claims.named(self.claim), value, new=False)
        self.settle(draft, "escalated", priority=self.priority, candidates=list(self.candidates))
        if self.shown_on is not None:
            draft.update("claims", self.claim, shown_on=self.shown_on)


class Schedule(BaseOperation):
    """Put claims up for a round of verification, or with round 0, take them off."""

    op: Literal["schedule"] = "schedule"
    claims: tuple[str, ...]
    round: NonNegativeInt = 1
    afresh: bool = False
    """Set aside their evidence, which was gathered under a premise that has changed."""
    referred: bool = Field(False, exclude_if=is_empty)
    """To the cascade's model."""

    def apply(self, draft: Draft) -> None:
        for claim in map(draft.claims.named, self.claims):
            if claim.locked:
                raise InputError(f"{claim.id} is locked: unlock it first")
            if claim.sampled and draft.rules >= 2:
                continue
            status = "unverified" if self.afresh and claim.status == "accepted" else claim.status
            reason = self.reason if status == "unverified" else claim.reason
            draft.update("claims", claim.id, due=self.round, status=status, reason=reason)
            if self.referred != claim.referred:
                draft.update("claims", claim.id, referred=self.referred)
            if self.afresh:
                draft.put("evidence", claim.id, None)


class Lock(BaseOperation):
    """Keep a claim as it stands, out of every agent's reach. An undecided one is accepted."""

    op: Literal["lock"] = "lock"
    claim: str

    def apply(self, draft: Draft) -> None:
        rejected = draft.claims.named(self.claim).status == "rejected"
        (Reject if rejected else Accept)(claim=self.claim, reason=self.reason).apply(draft)


class Unlock(BaseOperation):
    """Let the agents judge a claim again, the next time that it is verified."""

    op: Literal["unlock"] = "unlock"
    claim: str

    def apply(self, draft: Draft) -> None:
        if not draft.claims.named(self.claim).locked:
            raise InputError(f"{self.claim} is not locked")
        draft.update("claims", self.claim, locked=False)
