"""Edits of many sessions that a person makes, and takes back, as one.

Each session logs its own part, with the joint edit's id in the reason. So the logs alone say how
far an interrupted one has come, and the table only says where to look.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal
from uuid import uuid4

from ...backends.asker import Progress
from ...graph_flow.edit_operations import supervisor_name
from ...memory.errors import InputError
from ...memory.operations import TakeBack, Undo
from ...memory.operations.history import undoable_revision
from ...memory.past import standing_entries
from ...memory.record import Record
from ...memory.state import Memory
from ...storage.embeddings import examples_in, replace_examples
from ...storage.store import Store, now
from ..conflicts import Seen
from ..listing import Opener
from ..session import Session
from .index import Names

Sort = Literal["page", "classes", "spot_check"]
Stage = Literal["begun", "done", "undoing", "undone"]


class JointEdit(Record):
    id: str
    made: str
    supervisor: str
    sort: Sort
    stage: Stage = "begun"
    summary: str
    sessions: tuple[str, ...] = ()
    claims: tuple[str, ...] = ()
    """As SESSION/CLAIM."""
    names: tuple[str, ...] = ()
    """The classes that it is about."""
    examples: tuple[str, ...] = ()
    """The digests of the example pictures that went from the first of those to the second."""
    population: int = 0
    """How many claims a spot check was drawn from."""

    @property
    def mark(self) -> str:
        return f"[{self.id}]"

    def revisions_in(self, memory: Memory) -> list[int]:
        """Those of its parts that stand, the newest first."""
        own = (e for e in standing_entries(memory) if e["role"] == "human_supervisor")
        return sorted({e["revision"] for e in own if e["reason"].endswith(self.mark)}, reverse=True)


class Left(Record):
    """A part that was not made."""

    session: str
    video: str
    claim: str | None
    why: str


class Done(Record):
    """What became of a joint edit, or of its undo."""

    id: str
    summary: str
    made: int
    """Decisions of a page, or sessions of a change of class."""
    claims: tuple[str, ...]
    """A page's, as SESSION/CLAIM."""
    left: tuple[Left, ...]


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store

    def begin(self, sort: Sort, summary: str, supervisor: str | None, **more: object) -> JointEdit:
        fields = {"id": uuid4().hex[:8], "made": now(), "supervisor": supervisor_name(supervisor)}
        return self.keep(
            JointEdit.model_validate(fields | more | {"sort": sort, "summary": summary})
        )

    def keep(self, edit: JointEdit, **changes: object) -> JointEdit:
        edit = edit.model_copy(update=changes)
        with self._store.lock("joint-edits", "write"):
            self._store.execute(
                """INSERT INTO journal SELECT ?, coalesce(max(serial), 0) + 1, ?, ?, ?, ?
                FROM journal WHERE true
                ON CONFLICT (id) DO UPDATE SET stage = excluded.stage, edit = excluded.edit""",
                *(edit.id, edit.sort, edit.supervisor, edit.stage, edit.model_dump_json()),
            )
        return edit

    def named(self, id: str) -> JointEdit:
        if not (found := self._select("id = ?", id)):
            raise InputError(f"there is no page or change of class {id!r}")
        return found[0]

    def latest(self, sort: Sort, most: int = 1, supervisor: str | None = None) -> list[JointEdit]:
        """Those that have not been undone, the newest first."""
        own = [supervisor_name(supervisor)] if supervisor else []
        clauses = f"sort = ? AND stage <> 'undone' {'AND supervisor = ?' * len(own)}"
        return self._select(f"{clauses} ORDER BY serial DESC LIMIT ?", sort, *own, most)

    def _select(self, clauses: str, *values: object) -> list[JointEdit]:
        rows = self._store.execute(f"SELECT edit FROM journal WHERE {clauses}", *values)
        return [JointEdit.model_validate_json(text) for (text,) in rows]


class Round:
    """One pass over a joint edit's sessions, in which a refusal stops only its own part."""

    def __init__(
        self,
        store: Store,
        opener: Opener,
        names: Names,
        progress: Progress,
        then: Callable[[Session], object],
    ) -> None:
        self.open, self._names, self._progress, self._then = opener, names, progress, then
        self.store = store
        self.left: list[Left] = []
        self._edited: dict[str, Session] = {}

    @contextmanager
    def part(self, session: str, claim: str | None = None) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.leave(session, claim, str(error))

    def leave(self, session: str, claim: str | None, why: str) -> None:
        video = self._names().get(session, "a deleted session")
        self.left.append(Left(session=session, video=video, claim=claim, why=why))

    def through(self, sessions: tuple[str, ...], task: str) -> Iterator[str]:
        for done, session in enumerate(sessions, 1):
            yield session
            self._progress(task, done, len(sessions))

    def edited(self, session: Session) -> None:
        """It is indexed while its memory is at hand, and the agents' turn comes after all parts."""
        session.summary()
        if session.memory.unfinished:
            self._edited[session.id] = session

    def finish(self, edit: JointEdit, made: int) -> Done:
        for session in self._edited.values():
            self._then(session)
        return Done(
            id=edit.id, summary=edit.summary, made=made, claims=edit.claims, left=tuple(self.left)
        )


def take_back(journal: Journal, edit: JointEdit, round: Round, supervisor: str | None) -> Done:
    """Later edits stand. A part that one of them has changed stays too, and is named."""
    if edit.stage == "undone":
        raise InputError(f"{edit.summary!r} has been undone already")
    edit, made = journal.keep(edit, stage="undoing"), 0
    for id in round.through(edit.sessions, "Undoing"):
        try:
            session = round.open(id)
        except InputError:  # It has been deleted, with its part.
            continue
        for revision in edit.revisions_in(session.memory):
            memory = session.memory
            with round.part(id):
                # An undo also takes back what the agents made of a decision, and asks no model.
                last = edit.sort == "page" and undoable_revision(memory) == revision
                back = Undo() if last else TakeBack(revision=revision)
                session.record(back, supervisor=supervisor, seen=Seen(revision=memory.revision))
                made += 1
        round.edited(session)
    if edit.examples:
        _give_back_examples(round.store, edit)
    # Half a change of class is to be finished, while a page must not bar the way to the one before.
    stuck = edit.sort == "classes" and round.left
    return round.finish(journal.keep(edit, stage="undoing" if stuck else "undone"), made)


def _give_back_examples(store: Store, edit: JointEdit) -> None:
    old, new = edit.names
    own = [example for example in examples_in(store.database) if example.label == new]
    parted = [e._replace(label=old) if e.digest in edit.examples else e for e in own]
    replace_examples(store.database, [new], parted)
