"""Pages of like claims from across the store: those that say the same of different objects."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from pydantic import ConfigDict, Field

from ...memory.errors import InputError
from ...memory.kinds import kind_of
from ...memory.record import Record
from ..listing import Opener
from .index import Index
from .selection import DOUBTFUL, FoundClaim, among, fetch

PAGE = 24
MOST_OFFERED, MOST_GROUPS = 9, 300


class Group(Record):
    """What like claims say."""

    model_config = ConfigDict(extra="forbid")

    kind: Literal["label", "attr", "rel"] = "label"
    name: str = Field("", description="Which attribute.")
    value: str

    @property
    def key(self) -> tuple[str, str, str]:
        return self.kind, self.name, self.value


class GroupFigures(Record):
    group: Group
    claims: int
    """That no person has decided, and that are not passed over."""


class Page(Record):
    group: Group | None
    """None for a page of the spot check, whose claims have nothing in common."""
    claims: tuple[FoundClaim, ...]
    suggested: dict[str, str]
    """By SESSION/CLAIM, the class of those that are more likely than not to be of another."""
    offered: tuple[str, ...]
    """What the odd ones out most likely are."""
    groups: tuple[GroupFigures, ...]
    """All that could be shown, those whose page promises the most errors first."""
    unread: int
    """Sessions that the index has yet to take in."""


def undecided(index: Index, keys: Sequence[str]) -> list[FoundClaim]:
    """In that order."""
    where, values = among(list(keys))
    found = {claim.key: claim for claim in fetch(index, f"{where} AND {DOUBTFUL}", *values)}
    return [found[key] for key in keys if key in found]


def group_of(claims: Sequence[FoundClaim]) -> Group | None:
    said = {(claim.kind, claim.name, claim.value) for claim in claims}
    if len(said) != 1 or claims[0].kind not in ("label", "attr", "rel"):
        return None
    return Group.model_validate(dict(zip(Group.model_fields, said.pop(), strict=True)))


def to_offer(index: Index, opener: Opener, group: Group, claims: Sequence[FoundClaim]) -> list[str]:
    """What such claims were corrected to, what the evidence prefers, and their look-alikes."""
    corrected = index.select(
        """SELECT value FROM indexed_claims WHERE state = 'corrected' AND kind = ? AND name = ?
        AND given = ? GROUP BY value ORDER BY count(*) DESC, value""",
        *group.key,
    )
    rivals = Counter(claim.rival for claim in claims if claim.rival)
    values = [*(value for (value,) in corrected), *dict(rivals.most_common())]
    with suppress(InputError):  # It has gone meanwhile.
        memory = opener(claims[0].session).memory
        first = memory.claims.named(claims[0].claim)
        values += kind_of(first).easily_confused(memory, first)
    return [value for value in dict.fromkeys(values) if value != group.value][:MOST_OFFERED]
