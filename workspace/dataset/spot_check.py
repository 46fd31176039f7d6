"""One spot check for the whole data set: a random sample of all that no person has decided."""

from ...memory.errors import InputError
from ...memory.record import Record
from ...memory.spot_check import upper_bound
from .index import Index
from .joint_edits import JointEdit, Journal
from .selection import DOUBTFUL, Sample, among

LARGEST_SAMPLE = 2000
POPULATION = f"kind IN ('exist', 'label', 'attr', 'rel') AND {DOUBTFUL}"


class DataSetCheck(Record):
    drawn: str
    """When."""
    population: int
    """How many claims it was drawn from."""
    answered: int
    wrong: int
    open: int
    upper_bound: float | None
    """With 95% confidence, at most this share of those claims was wrong."""
    waiting: tuple[str, ...]
    """The claims to decide next, in the order drawn, as SESSION/CLAIM."""


def draw(index: Index, journal: Journal, size: int, supervisor: str | None) -> JointEdit:
    """It writes to no session: a decision counts wherever it is made."""
    if not 1 <= size <= LARGEST_SAMPLE:
        raise InputError(f"a spot check of the data set takes 1 to {LARGEST_SAMPLE:,} claims")
    ((population,),) = index.select(f"SELECT count(*) FROM indexed_claims WHERE {POPULATION}")
    if not population:
        raise InputError("there is nothing to spot-check: no claim stands that nobody has decided")
    query = (
        f"SELECT session, claim FROM indexed_claims WHERE {POPULATION} ORDER BY random() LIMIT ?"
    )
    keys = ["/".join(row) for row in index.select(query, size)]
    return journal.begin("spot_check", "", supervisor, claims=keys, population=population)


def parts_of(index: Index, drawn: JointEdit) -> tuple[Sample, list[str]]:
    """And those that wait for a decision.

    Only the answers up to the first gap count. The queue asks likely errors first, and a person
    skips hard cases, so any other subset would not be random.
    """
    where, values = among(list(drawn.claims))
    query = f"SELECT session, claim, state, locked, overruled FROM indexed_claims WHERE {where}"
    rows = {f"{session}/{claim}": rest for session, claim, *rest in index.select(query, *values)}
    parts: Sample = {"drawn": [k for k in drawn.claims if k in rows], "answered": [], "wrong": []}
    waiting: list[str] = []
    for key in parts["drawn"]:
        state, locked, overruled = rows[key]
        gone = state in ("rejected", "retired")
        if not (gone or locked):
            waiting.append(key)
        elif not waiting:
            parts["answered"].append(key)
            parts["wrong"] += [key] * (gone or overruled)
    return parts | {"open": parts["drawn"][len(parts["answered"]) :]}, waiting


def result_of(index: Index, drawn: JointEdit) -> DataSetCheck:
    parts, waiting = parts_of(index, drawn)
    answered, wrong = len(parts["answered"]), len(parts["wrong"])
    return DataSetCheck(
        drawn=drawn.made,
        population=drawn.population,
        answered=answered,
        wrong=wrong,
        open=len(parts["open"]),
        upper_bound=upper_bound(wrong, answered) if answered else None,
        waiting=tuple(waiting),
    )
