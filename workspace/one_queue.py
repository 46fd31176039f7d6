"""The open questions of all sessions as one queue, which several people can share."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..agents.learning.learnt import Learnt
from ..memory.errors import InputError
from ..memory.naming import NAMING_PRIORITY
from ..memory.questions import queue
from ..storage.store import Store
from . import loans
from .listing import Opener, current_summaries
from .loans import Asked
from .successors import SUPERSEDED
from .summaries import outdated, ranked
from .teaching.teaching import Teaching

MOST_LENT = 12
CANDIDATES = 30
"""How far down the queue to look for questions about objects that nobody else is asked about."""
LOOKED_UP = 100


class OpenQuestions(NamedTuple):
    total: int
    sessions: int
    """How many have open questions."""
    first: list[Asked]
    with_others: int = 0
    """How many are lent to other reviewers."""


@dataclass
class OneQueue:
    store: Store
    opener: Opener
    only: str | None
    """The one session to take questions from, if not all."""
    wanted: Asked | None
    skipped: Sequence[Asked]
    teaching: Teaching

    def look(self, limit: int, withheld: Collection[Asked] = ()) -> OpenQuestions:
        found = self._of_one(self.only) if self.only else self._of_all(limit, withheld)
        turn = {asked: at for at, asked in enumerate(self.skipped, 1)}
        order = sorted(found.first, key=lambda asked: turn.get(asked, 0))
        if self.wanted and self._is_in_view(self.wanted) and self._is_open(self.wanted):
            order = list(dict.fromkeys([self.wanted, *order]))
        return found._replace(first=[asked for asked in order if asked not in withheld][:limit])

    def _of_all(self, limit: int, withheld: Collection[Asked]) -> OpenQuestions:
        current_summaries(self.store, outdated(self.store), self.opener)
        # Among equals the oldest session comes first, so that a person stays with one video.
        rows = self.store.execute(
            f"""SELECT session, questions FROM summaries JOIN sessions ON sessions.id = session
            WHERE questions > 0 AND session NOT IN ({SUPERSEDED})
            ORDER BY priority DESC, created, id"""
        )
        passed = {*self.skipped, *withheld}
        near = [id for id, _ in rows[: limit + len({asked.session for asked in passed})]]
        summaries, _ = current_summaries(self.store, near, self.opener)
        priorities: dict[Asked, float] = {}
        for id in (id for id in near if id in summaries):
            leading = list(summaries[id].leading)
            fresh = sum((id, claim) not in passed for claim, _ in leading)
            if fresh < limit and len(leading) < summaries[id].questions:
                leading = ranked(self.opener(id).memory)
            priorities |= {Asked(id, claim): priority for claim, priority in leading}
        if limit and rows and (learnt := self._learnt):
            priorities = self._ranked_anew(learnt, priorities, limit + len(passed))
        best = sorted(priorities, key=priorities.__getitem__, reverse=True)
        return OpenQuestions(sum(count for _, count in rows), len(rows), best)

    @cached_property
    def _learnt(self) -> Learnt | None:
        learnt = self.teaching.at_hand()
        return learnt if learnt and learnt.informs else None

    def _ranked_anew(
        self, learnt: Learnt, stored: dict[Asked, float], count: int
    ) -> dict[Asked, float]:
        """The best by what has been learnt, and those of which learning has no opinion."""
        found: dict[Asked, float] = {}
        places = learnt.most_useful()
        while len(found) < count and (some := list(islice(places, max(count, LOOKED_UP)))):
            priorities = {Asked(*learnt.claims[at][:2]): learnt.priority(at) for at in some}
            still_open = self.teaching.still_open(list(priorities))
            found |= {asked: worth for asked, worth in priorities.items() if asked in still_open}
        for asked, priority in stored.items():
            at = learnt.places.get(asked)
            if at is None or priority >= NAMING_PRIORITY or not learnt.is_ranked(at):
                found[asked] = priority
            else:
                found[asked] = learnt.priority(at)
        return found

    def _of_one(self, id: str) -> OpenQuestions:
        """What the agents are checking again comes late, since they may yet settle it."""
        memory = self.opener(id).memory
        waiting, due = queue(memory).ids, {claim.id for claim in memory.due_claims()}
        best = [Asked(id, claim) for claim in sorted(waiting, key=due.__contains__)]
        return OpenQuestions(len(waiting), int(bool(waiting)), best)

    def lend(self, reviewer: str, limit: int) -> OpenQuestions:
        if self.store.database.read_only:
            return self.look(limit)
        limit = min(limit, MOST_LENT)
        if not self.only and (learnt := self._learnt):
            in_hand = {*loans.current(self.store), *self.skipped, *filter(None, [self.wanted])}
            self.teaching.prepare(learnt, limit, in_hand)
        while True:  # Until no other reviewer has been quicker.
            lent = loans.current(self.store)
            own = {asked: loan for asked, loan in lent.items() if loan.reviewer == reviewer}
            others = lent.keys() - own.keys()
            theirs = list(filter(self._is_open, others))
            found = self.look(CANDIDATES if others else limit + len(own), others)
            # While agents work on a session, its summary may still list what has been answered.
            still_open = filter(self._is_open, self._in_order(found.first, own, theirs))
            chosen = list(islice(still_open, limit))
            unchanged = own.keys() == set(chosen) and all(
                loan.age < loans.RENEW_AFTER_SECONDS for loan in own.values()
            )
            if unchanged or loans.lend(self.store, reviewer, chosen):
                with_others = sum(map(self._is_in_view, theirs))
                return found._replace(first=chosen, with_others=with_others)

    def _in_order(
        self, best: list[Asked], own: Iterable[Asked], others: Iterable[Asked]
    ) -> list[Asked]:
        """What is in hand stays there, though a more useful question may have come.

        Questions about another's objects come late: a "no" of theirs may take those away.
        """
        kept = [asked for asked in own if self._is_in_view(asked) and asked not in self.skipped]
        theirs = {subject for asked in others for subject in self._subjects(asked)}
        touched = {session for session, _ in theirs}

        def lateness(asked: Asked) -> int:
            if asked == self.wanted or asked in kept:
                return 0
            if asked in self.skipped:
                return 3
            shared = asked.session in touched and not theirs.isdisjoint(self._subjects(asked))
            return 2 if shared else 1

        return sorted(dict.fromkeys([*best, *sorted(kept)]), key=lateness)

    def _is_in_view(self, asked: Asked) -> bool:
        return self.only in (None, asked.session)

    def _is_open(self, asked: Asked) -> bool:
        with suppress(InputError):  # The session has been deleted.
            return asked.claim in queue(self.opener(asked.session).memory).ids
        return False

    def _subjects(self, asked: Asked) -> list[tuple[str, str]]:
        with suppress(InputError):
            memory = self.opener(asked.session).memory
            subjects = memory.subjects_of(memory.claims.named(asked.claim))
            return [(asked.session, entity) for entity in subjects]
        return []
