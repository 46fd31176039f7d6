"""Many sessions at once: finding them, naming them, and where each stands."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from ..memory.errors import InputError, printable
from ..memory.lexicon import plain
from ..storage.spending import spent_by
from ..storage.store import SessionRow, Store
from .session import Session
from .status import Status, status_of
from .successors import successors_of
from .summaries import Summary, kept

Opener = Callable[[str], Session]
"""For a caller that keeps some sessions open, with their memories read."""


def current_summaries(
    store: Store, sessions: list[str], opener: Opener
) -> tuple[dict[str, Summary], set[str]]:
    """And which are at work. Those are shown as their run last told, and not read each time."""
    stored = kept(store, sessions)
    unsure = [id for id, (s, current) in stored.items() if not (s and current) or s.unfinished]
    working = store.database.working(unsure)
    # Again: a run that ended meanwhile must not be taken for one that died.
    stored |= kept(store, [id for id in unsure if id not in working])
    found = {}
    for id, (summary, current) in stored.items():
        if summary and current:
            found[id] = summary
        elif summary and id in working:
            found[id] = summary.model_copy(update={"unfinished": True})
        else:
            with suppress(InputError):  # It has been deleted meanwhile.
                found[id] = opener(id).summary()
    return found, working


def statuses(store: Store, rows: Sequence[SessionRow], opener: Opener) -> list[Status]:
    ids = [row.id for row in rows]
    queued = store.database.queued(ids)
    summaries, working = current_summaries(store, ids, opener)
    usage, successors = store.usages(ids), successors_of(store, ids)
    spent = spent_by(store.database, ids)
    return [
        status_of(
            row,
            summaries[id],
            usage[id],
            spent[id],
            id in working,
            id in queued,
            successors.get(id),
        )
        for row in rows
        if (id := row.id) in summaries
    ]


def matching(store: Store, words: str, limit: int | None) -> list[SessionRow]:
    """The newest whose video's name or whose id holds the words."""
    if not (words := plain(words)):
        return store.sessions(limit=limit)
    rows = store.sessions()
    return [r for r in rows if words in plain(f"{Path(r.request['video']).name} {r.id}")][:limit]


class VideoNames:
    """A session's video never changes, so each is looked up once."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: tuple[dict[str, str], dict[str, str]] = {}, {}

    def by_session(self) -> dict[str, str]:
        ids = [id for (id,) in self._store.execute("SELECT id FROM sessions")]
        paths, names = self._known
        if paths.keys() != set(ids):
            query = "SELECT id, request FROM sessions WHERE id IN ({})"
            new = self._store.select_for([id for id in ids if id not in paths], query)
            paths = {id: paths[id] for id in ids if id in paths} | {
                id: printable(Path(json.loads(request)["video"])) for id, request in new
            }
            short = shortest_endings(set(paths.values()))
            names = {id: short[path] for id, path in paths.items()}
            self._known = paths, names
        return dict(names)


def shortest_endings(paths: Collection[str]) -> dict[str, str]:
    """Each file's name, with as many of its folders as tell it from the others."""
    parts = {path: Path(path).parts for path in paths}
    endings = {path: [own[-n:] for n in range(1, len(own) + 1)] for path, own in parts.items()}
    shared = Counter(ending for own in endings.values() for ending in own)
    return {
        path: Path(*next((e for e in own if shared[e] == 1), parts[path])).as_posix()
        for path, own in endings.items()
    }
