"""This process's copy of the index and the vectors, and what it has learnt from them."""

import json
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from sys import intern

from ...agents.learning.labels import Known, Shown
from ...agents.learning.learnt import Learnt
from ...agents.learning.lesson import Lesson
from ...backends.embedding import unpacked
from ...memory.bulk import collector_paused
from ...storage.database import StoreError
from ...storage.embeddings import Example, examples_in, fetch_vectors, vector_counts
from ...storage.store import Store
from ..dataset.index import Index

MOST_CLAIMS_AT_ONCE, MOST_SESSIONS_AT_ONCE = 3000, 200
"""From a larger store it is learnt in a thread, so that nobody waits for it."""
REST = 9
"""That thread rests so many times as long as it worked."""
SESSIONS_A_QUERY = 500
CLAIMS = """SELECT session, claim, kind, entity, value, given, state, decider, locked, risk, lesson
    FROM indexed_claims WHERE session IN ({}) AND lesson <> '' AND state <> 'retired'"""

Stamp = tuple[str, str | None, int]
"""A session's checkpoint, and the embedder and number of its vectors."""


class Mirror:
    def __init__(self) -> None:
        self._sessions: dict[str, tuple[Stamp, list[Known]]] = {}
        self._examples: list[Example] = []
        self._learnt: Learnt | None = None
        self._reading, self._starting = threading.Lock(), threading.Lock()
        self._thread: threading.Thread | None = None
        self._rested = 0.0

    def fresh(self, store: Store, index: Index, to_rename: Collection[str] = ()) -> Learnt:
        with self._reading, collector_paused():
            changed, embedder = self._read(store, index)
            if changed or self._learnt is None:
                self._learnt = self._learn(embedder)
            return self._learn(embedder, to_rename) if to_rename else self._learnt

    def recent(self, store: Store, index: Index) -> Learnt | None:
        """Of a large store, what was last worked out, if anything has been."""
        if not self._is_large(store):
            return self.fresh(store, index)
        with self._starting:
            if not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(
                    target=self._renew, args=(store, index), daemon=True
                )
                self._thread.start()
        return self._learnt

    def _is_large(self, store: Store) -> bool:
        if self._learnt:
            sessions, claims = len(self._sessions), len(self._learnt.claims)
        else:
            ((sessions, claims),) = store.execute(
                "SELECT (SELECT count(*) FROM sessions), sum(claims) FROM indexed_sessions"
            )
        return sessions > MOST_SESSIONS_AT_ONCE or (claims or 0) > MOST_CLAIMS_AT_ONCE

    def _renew(self, store: Store, index: Index) -> None:
        time.sleep(max(self._rested - time.monotonic(), 0))
        began, first = time.thread_time(), self._learnt is None
        with suppress(sqlite3.Error, StoreError):  # Whoever asks next is told by their own query.
            self.fresh(store, index)
        self._rested = time.monotonic() + REST * (time.thread_time() - began) * (not first)

    def _read(self, store: Store, index: Index) -> tuple[bool, str | None]:
        """Gives whether anything has changed, and the embedder that has embedded the most."""
        index.catch_up()
        heads = dict(index.select("SELECT session, head FROM indexed_sessions"))
        counts, examples = vector_counts(store.database), examples_in(store.database)
        totals: Counter[str] = Counter()
        for (_, name), count in counts.items():
            totals[name] += count
        totals = totals or Counter(example.embedder for example in examples)
        embedder = max(sorted(totals), key=totals.__getitem__, default=None)
        stamps = {
            id: (heads[id], embedder, counts.get((id, embedder or ""), 0))
            for (id,) in store.execute("SELECT id FROM sessions ORDER BY created, id")
            if id in heads
        }
        kept = {id: own for id, own in self._sessions.items() if own[0] == stamps.get(id)}
        new: dict[str, list[Known]] = {id: [] for id in stamps if id not in kept}
        changed = bool(new) or len(kept) < len(self._sessions) or examples != self._examples
        for claim in _claims_of(store, index, list(new), embedder):
            new[claim.session].append(claim)
        self._sessions = {id: kept.get(id) or (stamp, new[id]) for id, stamp in stamps.items()}
        self._examples = examples
        return changed, embedder

    def _learn(self, embedder: str | None, to_rename: Collection[str] = ()) -> Learnt:
        claims = [claim for _, own in self._sessions.values() for claim in own]
        examples = [
            Shown(example.label, example.supervisor, unpacked(example.vector))
            for example in self._examples
            if example.embedder == embedder
        ]
        return Learnt(claims, examples, embedder, to_rename)


def _claims_of(
    store: Store, index: Index, sessions: list[str], embedder: str | None
) -> Iterator[Known]:
    for start in range(0, len(sessions), SESSIONS_A_QUERY):
        some = sessions[start : start + SESSIONS_A_QUERY]
        vectors = fetch_vectors(store.database, some, embedder) if embedder else {}
        rows = index.select(CLAIMS.format(",".join("?" * len(some))), *some)
        rows.sort(key=lambda row: (len(row[1]), row[1]))  # In the order of their making.
        for *words, decider, locked, risk, text in rows:
            session, claim, kind, entity, value, given, state = map(intern, words)
            lesson = Lesson(*json.loads(text))
            stored = vectors.get((session, lesson.shape))
            vector = None if stored is None else unpacked(stored)
            person = decider if decider.startswith("human:") else "an imported file"
            yield Known(
                *(session, claim, kind, entity, value, given, state),
                *(person if locked else "", risk, lesson, vector),
            )
