"""What follows the agents' work on a session: its tracks are embedded, and it hears of others."""

import logging
from functools import partial
from typing import TYPE_CHECKING

from ...backends.asker import Progress
from ...backends.protocols import Models
from ...memory.errors import BackendError, InputError
from ...storage.embeddings import shapes_embedded
from .embedding import OFF, embed_tracks, embedder_named, is_wanted
from .teaching import Teaching

if TYPE_CHECKING:
    from ..session import Session


def pass_on_to_all(teaching: Teaching) -> None:
    """After a batch, so that its first videos profit from its last."""
    warnings: list[str] = []
    if teaching.has_vectors():
        teaching.pass_on(teaching.learnt(fresh=True), warnings=warnings)
    for warning in warnings:
        logging.getLogger(__name__).warning(warning)


class FollowUp:
    def __init__(self, progress: Progress, models: Models | None) -> None:
        self._progress, self._models = progress, models
        self._done_for: tuple[object, object] = None, None

    def __call__(self, session: "Session") -> None:
        memory, store = session.memory, session.store
        if memory.unfinished or store.database.read_only:
            return
        # A write copies only the tables that it changes, so most answers stop here.
        tracks, header = memory.stored["entities"], memory.stored["header"]
        if tracks is self._done_for[0] and header is self._done_for[1]:
            return
        settings, earlier = session.settings, shapes_embedded(store.database, session.id)
        off = (settings.embedder or "").lower() == OFF
        if not off and (earlier or is_wanted(settings, self._models)):
            name = next(iter(earlier), None) or settings.embedder
            try:
                embedder = embedder_named(name, self._models)
                new = embed_tracks(store, session.id, memory, embedder, self._progress)
            except (BackendError, InputError) as error:
                if settings.embedder and not earlier:
                    store.note_failure(session.id, error)
                    raise
                logging.getLogger(__name__).warning(
                    "tracks are left without look-alikes: %s", error
                )
            else:
                if new and not earlier:
                    self._hear_of_others(session)
        self._done_for = tracks, header

    def _hear_of_others(self, session: "Session") -> None:
        """Only when it is new. An edit must not wait for the whole store to be read."""
        others = partial(type(session), store=session.store, models=self._models)
        teaching = Teaching(
            session.store,
            lambda id: session if id == session.id else others(id),
            self._progress,
            self._models,
        )
        learnt = teaching.learnt(fresh=True)
        embedded = (c for c in learnt.claims if c.vector is not None and c.session != session.id)
        if learnt.examples or any(embedded):
            teaching.pass_on(learnt, only=session.id)
