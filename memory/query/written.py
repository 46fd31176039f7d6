"""A query that a model wrote. It is data from outside, and is checked like any."""

from pydantic import ValidationError

from ..errors import InputError, first_problem, listed
from ..record import Record
from .parser import Reading
from .typed import Query
from .vocabulary import Vocabulary

LONGEST = 4000
"""Characters, which also bounds how deep it can be."""


class _Written(Record):
    query: Query
    unplaced: tuple[str, ...] = ()


def read_written(vocabulary: Vocabulary, text: str) -> Reading:
    if len(text) > LONGEST:
        raise InputError(f"it has over {LONGEST} characters")
    try:
        written = _Written.model_validate_json(text)
    except ValidationError as error:
        raise InputError(first_problem(error)) from None
    query, memory = written.query, vocabulary.memory
    things, clauses = query.things(), query.clauses()
    values = [*(v for t in things for v in t.values), *(c.value for c in clauses)]
    for used, known in (
        ([label for thing in things for label in thing.labels or ()], vocabulary.labels),
        ([thing.id for thing in things], memory.entities),
        ([key for clause in clauses for key in clause.predicates], vocabulary.predicates),
        (values, vocabulary.values.values()),
        ([query.attribute], memory.ontology.attributes),
    ):
        if invented := [name for name in used if name is not None and name not in known]:
            raise InputError(f"the memory has no {listed(invented)}")
    return Reading(query, list(written.unplaced))
