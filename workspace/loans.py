"""Which reviewer has which question in hand. A loan only keeps people apart: it locks nothing."""

import time
from collections.abc import Collection
from typing import NamedTuple

from ..storage.store import Store

LOAN_SECONDS = 60.0
RENEW_AFTER_SECONDS = 10.0
"""A page asks far more often than that, and most of its asking need write nothing."""


class Asked(NamedTuple):
    session: str
    claim: str


class Loan(NamedTuple):
    reviewer: str
    age: float


def current(store: Store) -> dict[Asked, Loan]:
    """One that a clock far ahead has stamped counts as lapsed, or it would be held for as long."""
    now = time.time()
    query = "SELECT session, claim, reviewer, renewed FROM loans WHERE abs(renewed - ?) < ?"
    return {
        Asked(session, claim): Loan(reviewer, now - renewed)
        for session, claim, reviewer, renewed in store.execute(query, now, LOAN_SECONDS)
    }


def lend(store: Store, reviewer: str, wanted: Collection[Asked]) -> bool:
    """In place of what the reviewer had. Gives False if another was quicker to any of them."""
    now = time.time()
    store.execute("DELETE FROM loans WHERE abs(renewed - ?) >= ?", now, LOAN_SECONDS)
    granted = []
    if wanted:
        granted = store.execute(
            f"""INSERT INTO loans VALUES {", ".join(["(?, ?, ?, ?)"] * len(wanted))}
            ON CONFLICT (session, claim) DO UPDATE SET renewed = excluded.renewed
            WHERE loans.reviewer = excluded.reviewer RETURNING claim""",
            # In one order, so that two such statements cannot wait for each other.
            *(value for asked in sorted(wanted) for value in (*asked, reviewer, now)),
        )
    store.execute("DELETE FROM loans WHERE reviewer = ? AND renewed <> ?", reviewer, now)
    return len(granted) == len(wanted)


def give_back(store: Store, reviewer: str) -> None:
    if not store.database.read_only:
        lend(store, reviewer, ())
