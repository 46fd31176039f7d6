"""Some claims of the data set: what every figure of its report stands for."""

import json
from typing import Literal

from pydantic import ConfigDict, Field

from ...memory.record import Record
from .index import FOUND, Index
from .rows import State

STANDING = "state NOT IN ('rejected', 'retired')"
DOUBTFUL = f"locked = 0 AND {STANDING}"
WIDER_STATES = {
    "found": FOUND,
    "standing": STANDING,
    "doubtful": DOUBTFUL,
    "overruled": "overruled = 1",
}
EQUAL = ("session", "kind", "name", "label", "value", "given", "rival", "decider")
COLUMNS = """session, claim, kind, name, value, given, state, decider, risk, rival, entity, says,
    revision, (SELECT frames > 1 FROM indexed_sessions WHERE session = indexed_claims.session)"""

Part = Literal["drawn", "answered", "wrong", "open"]
Sample = dict[Part, list[str]]
"""The spot check's claims, as SESSION/CLAIM."""


class Selection(Record):
    """Claims that meet all that is given."""

    model_config = ConfigDict(extra="forbid")

    session: str | None = None
    kind: str | None = None
    name: str | None = Field(None, description="Which attribute.")
    label: str | None = Field(None, description="The class of its subject; of a label, the first.")
    value: str | None = None
    given: str | None = Field(None, description="Its first value.")
    rival: str | None = Field(None, description="The value that the evidence prefers.")
    state: State | Literal["found", "standing", "doubtful", "overruled"] | None = Field(
        None,
        description="`found` is corrected or rejected, `standing` is not rejected or retired, "
        "`doubtful` stands and is not locked, and `overruled` was found wrong by a person.",
    )
    decider: str | None = Field(None, description="As in the log: `arbitration`, `human:NAME`.")
    until: str | None = Field(None, description="Decided by a person at this time or before.")
    gap: str | None = Field(None, description="In the sessions of which the report says this.")
    sample: Part | None = Field(None, description="Of the spot check.")

    def given_only(self) -> dict[str, str]:
        return self.model_dump(exclude_none=True)


class FoundClaim(Record):
    session: str
    claim: str
    kind: str
    name: str
    value: str
    given: str
    state: State
    decider: str
    risk: float
    """The chance that it is an error which still stands."""
    rival: str
    entity: str
    says: str
    revision: int
    """Of its session, at which it said so."""
    moving: bool
    """Whether its video has more than one frame."""
    video: str

    @property
    def key(self) -> str:
        return f"{self.session}/{self.claim}"


class FoundClaims(Record):
    total: int
    claims: tuple[FoundClaim, ...]


def condition(index: Index, selection: Selection, sample: Sample) -> tuple[str, list[object]]:
    """As SQL, with its values."""
    given = selection.given_only()
    parts = [(f"{name} = ?", [given[name]]) for name in EQUAL if name in given]
    if state := selection.state:
        parts.append((WIDER_STATES[state], []) if state in WIDER_STATES else ("state = ?", [state]))
    if selection.until:
        parts.append(("decided <> '' AND decided <= ?", [selection.until]))
    if selection.gap:
        lists = [text for (text,) in index.select("SELECT DISTINCT gaps FROM indexed_sessions")]
        having = [text for text in lists if selection.gap in json.loads(text)]
        parts.append(
            (f"session IN (SELECT session FROM indexed_sessions WHERE gaps {_in(having)})", having)
        )
    if selection.sample:
        parts.append(among(sample.get(selection.sample, [])))
    return " AND ".join(sql for sql, _ in parts) or "1 = 1", [v for _, own in parts for v in own]


def _in(values: list[str]) -> str:
    return f"IN ({', '.join('?' * len(values)) or 'NULL'})"


def among(keys: list[str]) -> tuple[str, list[str]]:
    """Claims named as SESSION/CLAIM. The sessions are named too, which the index can look up."""
    sessions = list({key.partition("/")[0] for key in keys})
    return f"session {_in(sessions)} AND session || '/' || claim {_in(keys)}", [*sessions, *keys]


def fetch(index: Index, clauses: str, *values: object) -> list[FoundClaim]:
    """`clauses` follow WHERE."""
    rows = index.select(f"SELECT {COLUMNS} FROM indexed_claims WHERE {clauses}", *values)
    names = index.names() if rows else {}
    return [
        FoundClaim(**dict(zip(FoundClaim.model_fields, (*row, names[row[0]]), strict=True)))
        for row in rows
        if row[0] in names and row[-1] is not None  # Not while it is deleted, or indexed anew.
    ]
