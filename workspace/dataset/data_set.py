"""DataSet: what `Workspace.dataset` offers."""

from collections.abc import Sequence
from typing import TypeVar

from pydantic import ValidationError

from ...backends.asker import Progress
from ...memory.errors import InputError, first_problem
from ...memory.record import Json, Record
from ...storage.store import Store
from ..background import Background
from ..listing import Opener
from ..session import Session
from ..teaching.teaching import Teaching
from . import grid, spot_check
from .classes import ClassChange, ClassUse, list_classes
from .grid import PAGE, Group, Page
from .index import Index, Names
from .joint_edits import Done, JointEdit, Journal, Round, Sort, take_back
from .ranking import Ranking
from .report import Report, report_of
from .report_file import report_file
from .selection import FoundClaims, Sample, Selection, condition, fetch
from .settling import Verdict, settle
from .spot_check import DataSetCheck

R = TypeVar("R", bound=Record)


def _checked(kind: type[R], given: R | Json) -> R:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise InputError(f"bad {kind.__name__.lower()}: {first_problem(error)}") from error


class DataSet:
    """All sessions but the superseded ones.

    With `patience`, a call spends only about so many seconds on sessions that the index lacks, as
    in an older store, and says how many are `unread`.
    """

    def __init__(
        self,
        store: Store,
        opener: Opener,
        names: Names,
        background: Background,
        progress: Progress,
    ) -> None:
        self._store, self._opener, self._names = store, opener, names
        self._background, self._progress = background, progress
        self._learnt = Teaching(store, opener, progress, None).at_hand
        self._index = Index(store, lambda id: opener(id).latest(), names, progress)
        self._journal = Journal(store)

    def _current(self) -> Index:
        self._index.catch_up()
        return self._index

    def report(self, videos: int | None = None, *, patience: float | None = None) -> Report:
        """With only the worst so many `videos`, or all."""
        behind = self._index.catch_up(patience)
        return report_of(self._store, self._index, behind, self._spot_check(), videos)

    def report_html(self) -> bytes:
        """One file that needs no other, with every claim in it."""
        report = self.report()
        return report_file(report, self._index, self._sample())

    def claims(
        self, selection: Selection | Json | None = None, limit: int = 100, offset: int = 0
    ) -> FoundClaims:
        """The most doubtful first."""
        selection = _checked(Selection, selection or {})
        if selection.session:
            full_id = self._store.find(selection.session).id
            selection = selection.model_copy(update={"session": full_id})
        index = self._current()
        where, values = condition(index, selection, self._sample())
        ((total,),) = index.select(f"SELECT count(*) FROM indexed_claims WHERE {where}", *values)
        clauses = f"{where} ORDER BY risk DESC, session, claim LIMIT ? OFFSET ?"
        return FoundClaims(total=total, claims=tuple(fetch(index, clauses, *values, limit, offset)))

    def grid(
        self,
        group: Group | Json | None = None,
        *,
        without: Sequence[str] = (),
        only: Sequence[str] | None = None,
        patience: float | None = None,
    ) -> Page:
        """Two dozen like claims that no person has decided, the most doubtful first.

        With no `group`, or none of it left, they are of the most doubtful one. Claims are named as
        SESSION/CLAIM: `without` are passed over, and `only` are the page, alike or not.
        """
        index, unread = self._index, self._index.catch_up(patience).unread
        ranking = Ranking(index, None if unread else self._learnt(), without)
        if only is not None:
            claims = ranking.informed(grid.undecided(index, only)[:PAGE])
        else:
            claims = (
                ranking.page_of(_checked(Group, group)) if group else []
            ) or ranking.best_page()
        suggested = {claim.key: name for claim in claims if (name := ranking.suggestion(claim))}
        shown = grid.group_of(claims)
        return Page(
            group=shown,
            claims=tuple(claims),
            suggested=suggested,
            offered=tuple(grid.to_offer(index, self._opener, shown, claims)) if shown else (),
            groups=tuple(ranking.groups[: grid.MOST_GROUPS]),
            unread=unread,
        )

    def settle(
        self,
        verdicts: Sequence[Verdict | Json],
        *,
        supervisor: str | None = None,
        wait: bool = True,
    ) -> Done:
        """Decide a page. A claim that has changed since its `revision` is left, and named.

        Without `wait`, the agents check what depends on it in the background.
        """
        checked = [_checked(Verdict, verdict) for verdict in verdicts]
        return settle(self._journal, checked, self._round(wait), supervisor)

    def undo(self, id: str, *, supervisor: str | None = None, wait: bool = True) -> Done:
        """Take back a page, or a change of class, by the id that it gave."""
        return take_back(self._journal, self._journal.named(id), self._round(wait), supervisor)

    def undoable(self, sort: Sort, supervisor: str | None = None) -> JointEdit | None:
        """The last `page` or change of `classes` that stands: anybody's, or this person's."""
        return next(iter(self._journal.latest(sort, supervisor=supervisor)), None)

    def _round(self, wait: bool) -> Round:
        then = Session.work if wait else self._background.resume
        return Round(self._store, self._opener, self._names, self._progress, then)

    def classes(self) -> list[ClassUse]:
        return list_classes(self._current())

    def rename_class(self, old: str, new: str, *, supervisor: str | None = None) -> Done:
        """In every session. It decides no claim, and no model is asked."""
        return self._change(supervisor).rename(old, new, merging=False)

    def merge_class(self, old: str, into: str, *, supervisor: str | None = None) -> Done:
        return self._change(supervisor).rename(old, into, merging=True)

    def add_class(self, name: str, *, supervisor: str | None = None) -> Done:
        return self._change(supervisor).add(name)

    def _change(self, supervisor: str | None) -> ClassChange:
        unreadable = self._index.catch_up().unreadable
        if unreadable:
            raise InputError(f"a session cannot be read, and would be missed: {unreadable[0]}")
        return ClassChange(self._index, self._journal, self._round(wait=True), supervisor)

    def draw_sample(self, size: int = 3 * PAGE, *, supervisor: str | None = None) -> DataSetCheck:
        """Begin a spot check of the whole set, in place of any earlier one."""
        drawn = spot_check.draw(self._current(), self._journal, size, supervisor)
        return spot_check.result_of(self._index, drawn)

    def spot_check(self) -> DataSetCheck | None:
        self._index.catch_up()
        return self._spot_check()

    def _spot_check(self) -> DataSetCheck | None:
        drawn = self.undoable("spot_check")
        return spot_check.result_of(self._index, drawn) if drawn else None

    def _sample(self) -> Sample:
        drawn = self.undoable("spot_check")
        return spot_check.parts_of(self._index, drawn)[0] if drawn else {}
