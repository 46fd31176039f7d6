"""What follows the agents' work on a session: its tracks are embedded, and it hears of others."""

import logging
from functools import partial
from typing import TYPE_CHECKING

from ...backends.asker import Progress
from ...backends.protocols import Models
from ...memory.errors import BackendError, InputError
from ...storage.embeddings import an_embedder_in, shapes_embedded
from .embedding import OFF, embed_tracks, embedder_named, is_wanted
from .teaching import Teaching

if TYPE_CHECKING:
    from ..session import Session

log = logging.getLogger(__name__)


def pass_on_to_all(teaching: Teaching) -> None:
    """After a batch, so that its first videos profit from its last."""
    if an_embedder_in(teaching.store.database):
        _pass_on(teaching, None)


def _pass_on(teaching: Teaching, only: str | None) -> None:
    """A lone video is left as the agents left it, unless there are examples to go by."""
    learnt, warnings = teaching.learnt(fresh=True), list[str]()
    labels = learnt.claims[: len(learnt.labels.odds)]
    if learnt.examples or len({c.session for c in labels if c.vector is not None}) > 1:
        places = (at for at, claim in enumerate(labels) if only in (None, claim.session))
        teaching.pass_on(learnt, places, warnings)
    for warning in warnings:
        log.warning("warning: %s", warning)


class FollowUp:
    def __init__(self, progress: Progress, models: Models | None) -> None:
        self._progress, self._models = progress, models
        self._done_for: tuple[object, object] = None, None

    def __call__(self, session: "Session") -> None:
        memory = session.memory
        if memory.unfinished or session.store.database.read_only:
            return
        # A write copies only the tables that it changes, so most answers stop here.
        tracks, header = memory.stored["entities"], memory.stored["header"]
        if tracks is self._done_for[0] and header is self._done_for[1]:
            return
        try:
            is_new = self._embed(session)
        except (BackendError, InputError) as error:
            # The session is whole without them, and `teach` makes up for it.
            log.warning("warning: the tracks were not embedded, and have no look-alikes: %s", error)
        else:
            if is_new:  # An edit must not wait for the whole store to be read.
                _pass_on(self._teaching(session), session.id)
        self._done_for = tracks, header

    def _embed(self, session: "Session") -> bool:
        """Gives whether these were its first vectors. Once it has any, they are kept current."""
        store, settings = session.store, session.settings
        earlier = next(iter(shapes_embedded(store.database, session.id)), None)
        off = (settings.embedder or "").lower() == OFF
        if off or not (earlier or is_wanted(settings, self._models)):
            return False
        name = earlier or settings.embedder or an_embedder_in(store.database)
        embedder = embedder_named(name, self._models)
        new = embed_tracks(store, session.id, session.memory, embedder, self._progress)
        return bool(new and not earlier)

    def _teaching(self, session: "Session") -> Teaching:
        others = partial(type(session), store=session.store, models=self._models)
        return Teaching(
            session.store,
            lambda id: session if id == session.id else others(id),
            self._progress,
            self._models,
        )
