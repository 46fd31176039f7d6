"""Teaching: what a store has learnt, and passing that on to its sessions."""

from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from ...agents.learning.labels import OTHER
from ...agents.learning.learnt import Key, Learnt
from ...agents.learning.rulings import is_news, verdict_on
from ...backends.asker import Progress
from ...backends.protocols import Embedder, Models
from ...graph_flow.edit_operations import supervisor_name
from ...graph_flow.hearing import writes_for
from ...memory.errors import BackendError, ImpactCycleError, InputError
from ...memory.lexicon import plain
from ...memory.ontology import spelt_as_listed
from ...memory.operations.classes import AddClass
from ...storage.database import StoreError
from ...storage.embeddings import Example, drop_other_embedders, examples_in, replace_examples
from ...storage.store import Store, short_id
from ..dataset.index import Index
from .embedding import OFF, embed_tracks, embedder_named, stored_name
from .examples import read_examples
from .mirror import Mirror
from .report import LIKELY_WRONG, Taught, report_on

if TYPE_CHECKING:
    from ..session import Session

NOTHING_TO_GO_BY = (
    "no track has a class, so there is nothing to go by: name a few tracks of each class, or give "
    "a folder of examples"
)

_mirrors: WeakKeyDictionary[Store, Mirror] = WeakKeyDictionary()
"""The sessions of a batch share their store, and so read it only once."""


class Teaching:
    def __init__(
        self,
        store: Store,
        opener: Callable[[str], "Session"],
        progress: Progress,
        models: Models | None,
    ) -> None:
        self.store, self._opener, self._progress, self._models = store, opener, progress, models
        self._index = Index(store, lambda id: opener(id).latest(), dict, progress)
        self._mirror = _mirrors.setdefault(store, Mirror())

    def learnt(self, fresh: bool = False) -> Learnt:
        """Of a large store it may be some seconds old, unless it is asked for `fresh`."""
        return (not fresh and self.at_hand()) or self._mirror.fresh(self.store, self._index)

    def at_hand(self) -> Learnt | None:
        """The same, or None while a large store is being read for the first time."""
        return self._mirror.recent(self.store, self._index)

    def teach(
        self,
        examples: str | Path | None = None,
        *,
        rename: Sequence[str] = (),
        forget: Sequence[str] = (),
        embedder: str | None = None,
        supervisor: str | None = None,
    ) -> Taught:
        """Embed every track, name the nameless, and weigh every label against its look-alikes.

        `examples` has a subfolder of pictures for each class, and replaces those classes' earlier
        examples. Tracks with a label in `rename` are named too. `forget` drops classes' examples.
        """
        self.store.require_writable()
        if embedder and plain(embedder) == OFF:
            raise InputError("teaching needs an embedder: name one, or leave that out")
        before, database = self.learnt(fresh=True), self.store.database
        shown, used = examples_in(database), {c.given for c in before.claims if c.kind == "label"}
        rename = [spelt_as_listed(name, used, "labels in use") for name in rename]
        taught = {example.label for example in shown}
        forget = [spelt_as_listed(name, taught, "classes with examples") for name in forget]
        model = embedder_named(embedder or before.embedder, self._models)
        new, warnings = list[Example](), list[str]()
        if examples is not None:
            given = Path(examples).expanduser(), self._classes(taught), model
            who = supervisor_name(supervisor)
            new, warnings = read_examples(self.store, *given, who, self._progress)
        replace_examples(database, {*forget, *(example.label for example in new)}, new)
        warnings += self._embed_all(model)
        changed: set[str] = set()
        # Twice: a track that gets a name or loses one changes what the others are compared with.
        for to_rename in (rename, ()):
            learnt = self._mirror.fresh(self.store, self._index, to_rename)
            labels = learnt.labels
            named = np.flatnonzero(labels.nameless & (labels.like != OTHER)).tolist()
            places = named if to_rename else range(len(labels.odds))
            self._add_classes(learnt, places, supervisor)
            changed |= self.pass_on(learnt, places, warnings)
        after = self.learnt(fresh=True)
        return report_on(after, len(changed), [*warnings, *self._shortcomings(after, model)])

    def _classes(self, taught: Iterable[str]) -> list[str]:
        used = self._index.select("SELECT DISTINCT value FROM indexed_claims WHERE kind = 'label'")
        return sorted({*taught, *(name for (name,) in used)})

    def _embed_all(self, embedder: Embedder) -> list[str]:
        """A session whose video is lost must not cost the others theirs."""
        warnings, learnt = list(self._index.catch_up().unreadable), self.learnt(fresh=True)
        anew = learnt.embedder != stored_name(embedder)
        lacking = (c for c in learnt.claims if c.lesson.shape and (anew or c.vector is None))
        ids = list(dict.fromkeys(claim.session for claim in lacking))
        for done, id in enumerate(ids):
            self._progress("Videos", done, len(ids))
            try:
                embed_tracks(self.store, id, self._opener(id).memory, embedder, self._progress)
            except (BackendError, StoreError):
                raise
            except ImpactCycleError as error:
                warnings.append(f"session {short_id(id)} was not embedded: {error}")
        self._progress("Videos", len(ids), len(ids))
        drop_other_embedders(self.store.database, stored_name(embedder))
        return warnings

    def _shortcomings(self, learnt: Learnt, embedder: Embedder) -> list[str]:
        shown, found = examples_in(self.store.database), []
        usable = {example.label for example in shown if example.embedder == stored_name(embedder)}
        if unused := sorted({example.label for example in shown} - usable):
            found.append(
                f"the examples of {', '.join(unused)} are another embedder's, and were not used: "
                "give their folder again"
            )
        if not len(learnt.labels.odds):
            found.append("the store has no track: `run` or `batch` your videos and their boxes")
        elif not learnt.labels.gallery:
            found.append(NOTHING_TO_GO_BY)
        return found

    def _add_classes(self, learnt: Learnt, places: Iterable[int], supervisor: str | None) -> None:
        """Only a person may widen an ontology, and the one who teaches means to."""
        wanted: dict[Key, None] = {}
        for at in places:
            doubted = learnt.wrong[at] >= LIKELY_WRONG and verdict_on(learnt, at, naming=True)
            if doubted and (name := learnt.rival(at)):
                wanted[learnt.claims[at].session, name] = None
        for id, name in wanted:
            with suppress(InputError):  # It has that class, or has been deleted.
                if name not in (session := self._opener(id)).memory.ontology.labels:
                    session.record(AddClass(name=name), supervisor=supervisor)

    def pass_on(self, learnt: Learnt, places: Iterable[int], warnings: list[str]) -> set[str]:
        """To the sessions that have yet to hear it of these labels. Gives those that changed."""
        news, changed = _by_session(learnt, places, naming=True), set()
        for done, (id, own) in enumerate(news.items(), 1):
            try:
                if self._tell(id, learnt, own, naming=True):
                    changed.add(id)
            except StoreError:
                raise
            except ImpactCycleError as error:
                warnings.append(f"session {short_id(id)}: {error}")
            self._progress("Passing on what was learnt", done, len(news))
        return changed

    def prepare(self, learnt: Learnt, count: int, in_hand: Collection[Key]) -> None:
        """Bring the next questions up to date. What a reviewer has before them stays as it is."""
        top = islice(learnt.most_useful(), count + len(in_hand))
        labels = (at for at in top if at < len(learnt.labels.odds))
        free = (at for at in labels if learnt.claims[at][:2] not in in_hand)
        for id, places in _by_session(learnt, free, naming=False).items():
            with suppress(InputError):  # It has been deleted.
                self._tell(id, learnt, places, naming=False)

    def _tell(self, id: str, learnt: Learnt, places: list[int], naming: bool) -> bool:
        session = self._opener(id)
        return session.hear(partial(writes_for, learnt=learnt, places=places, naming=naming))

    def still_open(self, claims: Sequence[Key]) -> set[Key]:
        """As the index has it now, which may be later than what was learnt."""
        sessions, ids = (list(set(column)) for column in zip(*claims, strict=True))
        query = f"""SELECT session, claim FROM indexed_claims WHERE state = 'open'
            AND session IN ({",".join("?" * len(sessions))})
            AND claim IN ({",".join("?" * len(ids))})"""
        return set(map(tuple, self._index.select(query, *sessions, *ids))) & set(claims)


def _by_session(learnt: Learnt, places: Iterable[int], naming: bool) -> dict[str, list[int]]:
    news: dict[str, list[int]] = {}
    for at in places:
        if is_news(learnt, at, naming):
            news.setdefault(learnt.claims[at].session, []).append(at)
    return news
