"""The money that each session has spent on hosted models, and the budget that it came out of."""

from collections.abc import Sequence
from typing import NamedTuple

from .database import Database, select_among


class Spent(NamedTuple):
    dollars: float = 0.0
    requests: int = 0
    unpriced: int = 0
    """Requests to a model with no known price, which `dollars` leaves out."""


SUMS = "coalesce(sum(dollars), 0), coalesce(sum(calls), 0), coalesce(sum(unpriced), 0)"


def _spent(dollars: float, requests: int, unpriced: int) -> Spent:
    return Spent(max(round(dollars, 9), 0.0), int(requests), int(unpriced))


def charge(database: Database, session: str, model: str, budget: str, spent: Spent) -> None:
    database.execute(
        """INSERT INTO spending (session, model, budget, dollars, calls, unpriced)
        VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (session, model) DO UPDATE
        SET budget = excluded.budget, dollars = spending.dollars + excluded.dollars,
        calls = spending.calls + excluded.calls,
        unpriced = spending.unpriced + excluded.unpriced""",
        session,
        model,
        budget,
        *spent,
    )


def spent_from(database: Database, budget: str) -> Spent:
    return _spent(*database.execute(f"SELECT {SUMS} FROM spending WHERE budget = ?", budget)[0])


def spent_by(database: Database, sessions: Sequence[str]) -> dict[str, Spent]:
    query = f"SELECT session, {SUMS} FROM spending WHERE session IN ({{}}) GROUP BY session"
    found = {key: _spent(*sums) for key, *sums in select_among(database, sessions, query)}
    return dict.fromkeys(sessions, Spent()) | found
