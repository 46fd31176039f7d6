"""Errors whose message is meant for the user, sorted by whose move it is."""

import os
from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

MOST_NAMED = 20


class ImpactCycleError(Exception):
    """A failure that one line explains."""


class InputError(ImpactCycleError):
    """A file, setting or request is wrong. Nothing was changed."""


class ConflictError(InputError):
    """The request was made against a state that the session has since left."""


class ContractError(ImpactCycleError):
    """A role tried something outside its authority."""


class BackendError(ImpactCycleError):
    """A model could not be used. The session can be resumed."""


class CostLimitError(BackendError):
    """The money that `max_cost` allows is spent."""


def first_problem(error: ValidationError) -> str:
    """Pydantic's report as one line: where, and what is wrong there."""
    more = f" (and {error.error_count() - 1} more)" if error.error_count() > 1 else ""
    return _in_words(error.errors()[0]) + more


def all_problems(error: ValidationError) -> str:
    """For what a person typed, and can mend in one go."""
    return listed(map(_in_words, error.errors()), "; ")


def _in_words(problem: ErrorDetails) -> str:
    place = ".".join(str(part) for part in problem["loc"])
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "model_type":  # Pydantic's own words name one of our classes.
        message = "Input should be an object with named fields"
    return f"{place}: {message}" if place else message


def listed(names: Iterable[object], separator: str = ", ") -> str:
    """Names for a message, which stays one readable line however many there are."""
    unique = list(dict.fromkeys(map(str, names)))
    more = f" and {len(unique) - MOST_NAMED} more" if len(unique) > MOST_NAMED else ""
    return separator.join(unique[:MOST_NAMED]) + more


def printable(path: Path) -> str:
    """A path as text that can be stored, even if its bytes are not UTF-8."""
    return os.fsencode(path).decode(errors="replace")
