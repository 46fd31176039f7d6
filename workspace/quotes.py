"""A claim in the words of an earlier revision: "the dog", if it was a dog then."""

from functools import cache

from ..memory.past import Past
from ..memory.questions import statement
from ..memory.state import Memory


class Quotes:
    def __init__(self, memory: Memory) -> None:
        self._at = cache(Past(memory).at)

    def of(self, claim: str, revision: int, value: object = None, denied: bool = False) -> str:
        """As that revision left it or, if it took the claim away, as it found it."""
        for memory in map(self._at, (revision, revision - 1)):
            if found := memory.claims.get(claim):
                then = {"value": value} if isinstance(value, str) else {}
                return statement(memory, found.model_copy(update=then), denied)
        return claim
