"""Large values that the memory refers to by their digest, and so does not have to carry."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence

from .errors import ImpactCycleError

Fetch = Callable[[Sequence[str]], Mapping[str, bytes]]
"""Those of the digests that a store holds, with their contents."""


class Blobs:
    """One is handed on from each revision of a memory to the next, since a blob never changes."""

    def __init__(self, fetch: Fetch = lambda digests: {}) -> None:
        self._fetch = fetch
        self._known: dict[str, bytes] = {}
        self._unsaved: dict[str, bytes] = {}

    def put(self, content: bytes) -> str:
        digest = hashlib.blake2b(content, digest_size=16).hexdigest()
        self._known[digest] = self._unsaved[digest] = content
        return digest

    def load(self, digests: Iterable[str]) -> None:
        """In one request."""
        if wanted := [digest for digest in digests if digest not in self._known]:
            self._known |= self._fetch(wanted)
            if not self._known.keys() >= set(wanted):
                raise ImpactCycleError(
                    "some of this session's boxes are not in the store: open it with the store "
                    "that it was made with"
                )

    def get(self, digest: str) -> bytes:
        self.load([digest])
        return self._known[digest]

    def save(self, keep: Callable[[Mapping[str, bytes]], None]) -> None:
        """To be called before a write is stored, so that nothing stored refers to a lost blob."""
        if unsaved := self._unsaved.copy():
            keep(unsaved)
            for digest in unsaved:
                self._unsaved.pop(digest, None)
