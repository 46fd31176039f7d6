"""What becomes of people's decisions when two entities are merged.

A decision outweighs what nobody has decided. Between two decisions that of `into` stands, and the
other is named as lost.
"""

from itertools import permutations

from ..boxes import Boxes
from ..claims import Claim
from ..draft import Draft
from ..errors import listed
from ..past import standing_entries
from ..state import Memory

DECISION = ("value", "status", "belief", "locked", "reason", "due")


def carry_decisions(draft: Draft, entity: str, into: str) -> list[str]:
    """Before the merge, while both entities stand. Gives what will be lost, in words."""
    lost = _carry_boxes(draft, entity, into)
    for claim in [draft.claim_of("label", entity), *draft.claims_of("attr", entity)]:
        rivals = [
            other
            for other in draft.claims_of(claim.type, into)
            if other.name == claim.name and _collide(claim, other)
        ]
        if not claim.locked:
            continue
        if any(rival.locked and _disagree(claim, rival) for rival in rivals):
            lost.append(f"{_said(claim)} for {entity}, against what was decided for {into}")
        elif rival := next((rival for rival in rivals if _yields(rival, claim)), None):
            row = draft.stored["claims"][claim.id]
            rewrites = rival.rewrites + (rival.value != claim.value)
            draft.update("claims", rival.id, **{f: row[f] for f in DECISION}, rewrites=rewrites)
        elif not rivals and claim.type == "attr":
            draft.update("claims", claim.id, about=into)
    for link in draft.relations_between(entity, into) + draft.relations_between(into, entity):
        if (claim := draft.claim_of("rel", link.id)).status != "rejected":
            lost.append(f"the {'confirmed ' * claim.locked}relation {link.id} between the two")
    return lost


def _collide(one: Claim, other: Claim) -> bool:
    """An entity has one label, and one value of an attribute, but may lack many values."""
    standing = "rejected" not in (one.status, other.status)
    return (
        one.value == other.value or standing or (one.type == "label" and one.status != "rejected")
    )


def _disagree(one: Claim, other: Claim) -> bool:
    return one.status != other.status if one.value == other.value else one.status == other.status


def _yields(rival: Claim, decided: Claim) -> bool:
    return not rival.locked or (rival.status, decided.status) == ("rejected", "accepted")


def _said(claim: Claim) -> str:
    return f"the {'no to the ' * (claim.status == 'rejected')}{claim.name or 'label'} {claim.value}"


def _carry_boxes(draft: Draft, entity: str, into: str) -> list[str]:
    ours, theirs = draft.entities[into], draft.entities[entity]
    shared = set(ours.boxes.frames.tolist()) & set(theirs.boxes.frames.tolist())
    if drawn := sorted((shared & _drawn_frames(draft, entity)) - _drawn_frames(draft, into)):
        kept = [seen for frame in drawn for seen in theirs.boxes_between(frame, frame)]
        draft.put_boxes(into, Boxes.of(kept, draft.blobs).over(ours.boxes))
    if not (dropped := sorted(shared - set(drawn))):
        return []
    where = listed(dropped) if len(dropped) < 4 else f"{dropped[0]} to {dropped[-1]}"
    return [f"{len(dropped)} of the boxes of {entity}, where {into} has one too (frames {where})"]


def _drawn_frames(memory: Memory, entity: str) -> set[int]:
    """Where a person has set its box."""
    existence = memory.claim_of("exist", entity).id
    return {
        entry["effects"][0]["after"]["frame"]
        for entry in standing_entries(memory)
        if entry["operation"] == "set_box" and entry["effects"][0]["claim"] == existence
    }


def honour_refusals(draft: Draft, entity: str) -> list[str]:
    """After the merge: nothing stands undecided that a person has said no to."""
    for no, yes in permutations(draft.claims_of("attr", entity), 2):
        if _refuses(no, yes) and no.name == yes.name and not yes.locked:
            _reject_as(draft, yes, no)
    clashes = []
    for pair in permutations([link.id for link in draft.relations_of(entity)], 2):
        refused, link = (draft.relations[key] for key in pair)
        if (refused.subject, refused.object) != (link.subject, link.object):
            continue
        no, yes = (draft.claim_of("rel", key) for key in pair)
        if not (_refuses(no, yes) and link.overlaps(refused)):
            continue
        if yes.locked:
            clashes.append(f"the no to the relation {refused.id}, against the yes to {link.id}")
        elif refused.start <= link.start and link.end <= refused.end:
            _reject_as(draft, yes, no)
        else:
            if link.start < refused.start and refused.end < link.end:
                draft.copy_relation(link.id, start=refused.end + 1)
            if link.start < refused.start:
                draft.update("relations", link.id, end=refused.start - 1)
            else:
                draft.update("relations", link.id, start=refused.end + 1)
    return clashes


def _refuses(no: Claim, yes: Claim) -> bool:
    return no.locked and no.status == "rejected" != yes.status and no.value == yes.value


def _reject_as(draft: Draft, claim: Claim, refused: Claim) -> None:
    row = draft.stored["claims"][refused.id]
    draft.update("claims", claim.id, **{field: row[field] for field in DECISION})
