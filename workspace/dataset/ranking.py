"""Which like claims make the next page: those among which the most errors are expected."""

from collections.abc import Iterable, Iterator, Sequence
from heapq import merge
from itertools import islice

from ...agents.learning.learnt import Learnt
from .grid import PAGE, Group, GroupFigures, undecided
from .index import Index
from .selection import DOUBTFUL, FoundClaim, among, fetch

ON_OFFER = f"kind IN ('label', 'attr', 'rel') AND {DOUBTFUL}"
MOST_COMPARED = 6
"""Pages, of the groups that promise most."""
LOOKED_UP = 8 * PAGE
"""What was learnt of a large store lags, so some of its suspects have been decided."""


class Ranking:
    """Labels go by what the store has learnt, where it has. The rest go by their own sessions."""

    def __init__(self, index: Index, learnt: Learnt | None, without: Sequence[str]) -> None:
        self._index, self._passed = index, set(without)
        self._learnt = learnt if learnt and learnt.informs else None
        self._promise: dict[Group, float] = {}
        """The most errors that a group's page can be expected to have."""
        self.groups = sorted(self._groups(), key=lambda figures: -self._promise[figures.group])

    def _groups(self) -> Iterator[GroupFigures]:
        query = f"""SELECT kind, name, value, count(*), sum(risk), max(risk) FROM indexed_claims
            WHERE {ON_OFFER} AND {{}} GROUP BY kind, name, value ORDER BY 4 DESC, 1, 2, 3"""
        where, values = among(list(self._passed))
        passed = {row[:3]: row[3] for row in self._index.select(query.format(where), *values)}
        for kind, name, value, count, total, most in self._index.select(query.format("1 = 1")):
            if left := count - passed.get((kind, name, value), 0):
                group = Group(kind=kind, name=name, value=value)
                learnt = [chance for _, chance in islice(self._suspects(group), PAGE)]
                self._promise[group] = sum(learnt) if learnt else min(total, most * min(left, PAGE))
                yield GroupFigures(group=group, claims=left)

    def _suspects(self, group: Group) -> Iterator[tuple[str, float]]:
        if self._learnt and group.kind == "label":
            parts = (part.members for part in self._learnt.groups(group.value))
            for member in merge(*parts, key=lambda member: -member.wrong):
                if (key := f"{member.session}/{member.claim}") not in self._passed:
                    yield key, member.wrong

    def best_page(self) -> list[FoundClaim]:
        best: list[FoundClaim] = []
        for figures in self.groups[:MOST_COMPARED]:
            if best and _errors(best) >= self._promise[figures.group] - 1e-3:
                break
            page = self.page_of(figures.group)
            best = page if not best or _errors(page) > _errors(best) else best
        return best

    def page_of(self, group: Group) -> list[FoundClaim]:
        keys = [key for key, _ in islice(self._suspects(group), LOOKED_UP)]
        found = [claim for claim in undecided(self._index, keys) if claim.value == group.value]
        if len(found) < PAGE:
            alike = f"kind = ? AND name = ? AND value = ? AND {DOUBTFUL}"
            clauses = f"{alike} ORDER BY risk DESC, session, claim LIMIT ?"
            further = fetch(self._index, clauses, *group.key, PAGE + len(self._passed))
            found += [claim for claim in further if claim.key not in {*self._passed, *keys}]
        return self.informed(found[:PAGE])

    def informed(self, claims: Iterable[FoundClaim]) -> list[FoundClaim]:
        """With the risk and the rival as they are known across the store."""
        found = []
        for claim in claims:
            if self._learnt and (at := self._place(claim)) is not None:
                opinion = {
                    "risk": float(self._learnt.wrong[at]),
                    "rival": self._learnt.rival(at) or "",
                }
                claim = claim.model_copy(update=opinion)
            found.append(claim)
        return found

    def suggestion(self, claim: FoundClaim) -> str | None:
        """Another class, if that is likelier than all the rest together."""
        if not self._learnt or (at := self._place(claim)) is None:
            return None
        return next((name for name, p in self._learnt.rivals(at).items() if p > 0.5), None)

    def _place(self, claim: FoundClaim) -> int | None:
        if not self._learnt or claim.kind != "label":
            return None
        at = self._learnt.places.get((claim.session, claim.claim))
        return at if at is not None and self._learnt.claims[at].value == claim.value else None


def _errors(page: Iterable[FoundClaim]) -> float:
    return sum(claim.risk for claim in page)
