"""The classes of all sessions together, and renaming, merging and adding one in all of them."""

import json
from collections import Counter
from collections.abc import Callable

from ...graph_flow.edit_operations import parse_edit
from ...memory.errors import InputError
from ...memory.lexicon import plain
from ...memory.ontology import spelt_as_listed
from ...memory.operations.classes import AddClass, RenameClass, classes_of
from ...memory.record import Record
from ...storage.embeddings import examples_in, rename_examples
from .index import Index
from .joint_edits import Done, Journal, Round
from .selection import STANDING

BEING_BUILT = "the agents are still building its memory"

Needs = Callable[[list[str]], bool]
"""Whether a session with these classes has to change."""


class ClassUse(Record):
    name: str
    objects: int
    """That have this label now."""
    sessions: int
    """That offer it."""


def list_classes(index: Index) -> list[ClassUse]:
    """Those most in use first."""
    offered: Counter[str] = Counter()
    for labels, count in index.select(
        "SELECT labels, count(*) FROM indexed_sessions GROUP BY labels"
    ):
        offered.update(dict.fromkeys(json.loads(labels), count))
    used = dict(
        index.select(
            f"""SELECT value, count(*) FROM indexed_claims
            WHERE kind = 'label' AND {STANDING} GROUP BY value"""
        )
    )
    found = [ClassUse(name=n, objects=used.get(n, 0), sessions=c) for n, c in offered.items()]
    return sorted(found, key=lambda use: (-use.objects, use.name))


class ClassChange:
    """Given again after an interruption, it goes on where it was, as the same joint edit."""

    def __init__(
        self, index: Index, journal: Journal, round: Round, supervisor: str | None
    ) -> None:
        self._index, self._journal = index, journal
        self._round, self._supervisor = round, supervisor
        self._known = [use.name for use in list_classes(index)]
        self._last = next(iter(journal.latest("classes")), None)

    def rename(self, old: str, new: str, *, merging: bool) -> Done:
        words = "merged {} into {}" if merging else "renamed {} to {}"
        old, new = old.strip(), new.strip()
        parse_edit({"op": "rename_class", "old": old, "new": new})
        earlier = self._last.names if self._last else ()
        old = spelt_as_listed(old, [*earlier, *self._known], "classes")
        others = [name for name in self._known if name != old]
        if merging and old != new:
            new = spelt_as_listed(new, others, "other classes")
        if old == new:
            raise InputError(f"the class is called {new!r} already")
        if not self._repeats(summary := words.format(old, new)):
            spelt_as_listed(old, self._known, "classes")
            if not merging and plain(new) in map(plain, others):
                raise InputError(
                    f"there is already a class {new!r}: merge the two to make them one"
                )
        edit = RenameClass(old=old, new=new)
        return self._make(summary, (old, new), edit, lambda classes: old in classes)

    def add(self, name: str) -> Done:
        def lacks_it(classes: list[str]) -> bool:
            return plain(name) not in map(plain, classes)

        parse_edit({"op": "add_class", "name": (name := name.strip())})
        if not lacks_it(self._known):
            name = spelt_as_listed(name, self._known, "classes")
        if not self._repeats(summary := f"added {name}") and not self._sessions(lacks_it):
            raise InputError(
                f"every session has the class {name!r}" if self._known else "there is no session"
            )
        return self._make(summary, (name,), AddClass(name=name), lacks_it)

    def _repeats(self, summary: str) -> bool:
        return bool(self._last and self._last.summary == summary)

    def _sessions(self, needs: Needs) -> tuple[str, ...]:
        """With those that have not read their video, whose classes are not known yet."""
        rows = self._index.select(
            "SELECT session, labels, frames FROM indexed_sessions ORDER BY session"
        )
        wanted = {labels: needs(json.loads(labels)) for labels in {row[1] for row in rows}}
        return tuple(id for id, labels, frames in rows if wanted[labels] or not frames)

    def _make(
        self, summary: str, names: tuple[str, ...], edit: AddClass | RenameClass, needs: Needs
    ) -> Done:
        sessions, round, made = self._sessions(needs), self._round, 0
        joint = self._last if self._repeats(summary) else None
        joint = joint or self._journal.begin("classes", summary, self._supervisor)
        everywhere = tuple(dict.fromkeys([*joint.sessions, *sessions]))
        database = round.store.database
        shown = [e.digest for e in examples_in(database) if e.label == names[0]] * (len(names) > 1)
        joint = self._journal.keep(
            joint,
            stage="begun",
            names=names,
            sessions=everywhere,
            examples=(*joint.examples, *shown),
        )
        if shown:
            rename_examples(database, *names)
        edit = edit.model_copy(update={"reason": f"in all sessions {joint.mark}"})
        for id in round.through(sessions, "Changing the classes"):
            with round.part(id):
                if not (session := round.open(id)).memory.built:
                    raise InputError(BEING_BUILT)
                if needs(classes_of(session.memory)):
                    session.record(edit, supervisor=self._supervisor)
                    session.summary()
                    made += 1
        return round.finish(
            self._journal.keep(joint, stage="begun" if round.left else "done"), made
        )
