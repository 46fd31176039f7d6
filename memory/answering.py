"""Answering a question from the memory, with the claims that say so.

No model takes part here, so an answer changes as soon as a claim is corrected.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite
from typing import Literal

from . import lexicon
from .claims import Claim, Status
from .errors import InputError, listed
from .query.executor import Finding, execute, unknown
from .query.facts import Fact, Facts, is_doubted, is_undecided
from .query.limits import unjudged
from .query.matching import Matcher
from .query.options import Shortlist, shortlist
from .query.parser import Reading, parse
from .query.typed import Query
from .query.vocabulary import Vocabulary
from .questions import statement
from .record import Record
from .state import Memory

DOES_NOT_KNOW = "The memory does not know."
LONGEST_QUESTION = 500
MOST_OPTIONS = 500
MOST_CITATIONS = 200

Seconds = tuple[float, float]


class Citation(Record):
    claim: str
    text: str
    status: Status
    start: float
    end: float
    """Seconds."""


class Recollection(Record):
    answer: str
    known: bool
    """Whether the claims settle the question as it was asked."""
    citations: tuple[Citation, ...] = ()
    source: Literal["memory", "model", "guess"] = "memory"
    undecided: bool = False
    """Whether it rests on a claim that is neither accepted nor rejected."""
    unplaced: tuple[str, ...] = ()
    """The question's words that the answer takes no account of."""
    notes: tuple[str, ...] = ()


def check_question(question: str, options: Sequence[str], between: Seconds | None) -> None:
    if isinstance(options, str):
        raise InputError("options are a list of texts, not one text")
    if max(map(len, [question, *options])) > LONGEST_QUESTION:
        raise InputError(f"a question or an option may have at most {LONGEST_QUESTION} characters")
    if len(options) > MOST_OPTIONS:
        raise InputError(f"a question may have at most {MOST_OPTIONS} options")
    if not all(map(str.strip, options)):
        raise InputError("an option is empty")
    if between and not (all(map(isfinite, between)) and 0 <= between[0] <= between[1]):
        raise InputError(f"{between[0]} to {between[1]} is no stretch of seconds in a video")


def recall(memory: Memory, question: str) -> Recollection:
    check_question(question, (), None)
    asking = Asking(memory)
    return asking.answer(asking.read(question)).recollection


@dataclass(frozen=True)
class Answered:
    recollection: Recollection
    finding: Finding
    """What the query found, even if that does not answer the question."""


class Asking:
    """Questions to one state of one memory."""

    def __init__(self, memory: Memory, between: Seconds | None = None) -> None:
        self.memory, self._between = memory, between
        self.all = Facts(memory, doubted=True)
        self.vocabulary = Vocabulary(self.all)

    @cached_property
    def likely(self) -> Facts:
        claims = self.memory.claims.values()
        proposed = any(self.memory.entities[key].proposed for key in self.all.labels)
        return (
            Facts(self.memory, doubted=False)
            if proposed or any(map(is_doubted, claims))
            else self.all
        )

    def read(self, question: str) -> Reading:
        reading = parse(self.vocabulary, question)
        return replace(reading, query=reading.query and self.narrowed(reading.query))

    def narrowed(self, query: Query) -> Query:
        """To the seconds that were given beside the question."""
        if not self._between:
            return query
        start = max(self._between[0], query.start or 0)
        end = min(self._between[1], self._between[1] if query.end is None else query.end)
        if start > end:
            raise InputError("the question is about other seconds than those given beside it")
        return query.but(start=start, end=end)

    def answer(self, reading: Reading) -> Answered:
        query, unplaced = reading.query, tuple(dict.fromkeys(filter(None, reading.unplaced)))
        if query and query.asks == "explanation":
            unplaced = ()
        cannot_place = f"It cannot place {_quoted(unplaced)}." * bool(unplaced)
        if query is None:
            answer = f"{DOES_NOT_KNOW} {cannot_place}".strip()
            return Answered(
                Recollection(answer=answer, known=False, unplaced=unplaced), unknown("")
            )
        finding, doubts = self._execute(query)
        why_not = cannot_place or self._why_unsure(query, finding)
        answer = finding.answer
        if not finding.known:
            answer = f"{DOES_NOT_KNOW} {cannot_place or answer}"
        elif why_not:
            # Half an answer helps where it names something, and misleads where it says yes or no.
            useful = query.asks not in ("whether", "count", "more") and not finding.empty
            useful = useful and bool(
                query.clause.predicates or query.asks in ("attribute", "doings")
            )
            answer = f"{DOES_NOT_KNOW} {why_not}" + f" Apart from that: {answer}" * useful
        notes = [*finding.notes, *self._notes(reading, query, finding)]
        known = finding.known and not why_not
        cited = finding.facts if known or not unplaced or "Apart from" in answer else []
        recollection = self.cited(answer, known, cited, notes, doubts)
        passed = {"unplaced": (*unplaced, *reading.passed_over)}
        return Answered(recollection.model_copy(update=passed), finding)

    def _execute(self, query: Query) -> tuple[Finding, list[Claim]]:
        """A claim that is more likely false than true counts only as a reason for doubt."""
        finding = execute(self.likely, query)
        if self.likely is self.all or (wider := execute(self.all, query)).answer == finding.answer:
            return finding, []
        grounds = [claim for fact in wider.facts for claim in self.all.grounds(fact)]
        doubts = {claim.id: claim for claim in grounds if self._is_left_out(claim)}
        if not doubts or not wider.known:
            return finding, []
        told = listed(f"{statement(self.memory, c)} ({c.belief:.0%})" for c in doubts.values())
        if finding.known and not finding.empty:
            other = f"the answer is {wider.answer}" if len(wider.answer) < 80 else "there is more"
            finding.notes.append(f"If these open claims hold, {other}: {told}.")
            return finding, [*doubts.values()]
        return unknown(f"It turns on claims that are open and in doubt: {told}."), [
            *doubts.values()
        ]

    def _is_left_out(self, claim: Claim) -> bool:
        proposed = claim.type == "exist" and self.memory.entities[claim.about].proposed
        return is_doubted(claim) or (proposed and is_undecided(claim))

    def _why_unsure(self, query: Query, finding: Finding) -> str:
        """ "The woman" is the adult if there is only one, but that adult may be no woman."""
        matcher = Matcher(self.likely, query)
        for thing in query.things():
            count = len(matcher.entities(thing.but(that=()))) if thing.vague else 0
            asserted = query.asks in ("whether", "count", "more") or thing.role == "asked"
            if count > 1 or (count and asserted and not thing.definite):
                labels = " or ".join(map(lexicon.spoken, thing.labels or ("thing",)))
                return f'It does not record which {labels} is "{thing.said}".'
        return ""

    def _notes(self, reading: Reading, query: Query, finding: Finding) -> list[str]:
        notes = []
        if reading.passed_over:
            notes.append(f"No claim records {_quoted(reading.passed_over)}, so that is unchecked.")
        if finding.known and finding.empty:
            notes.append("No claim says otherwise. The memory may have missed something.")
        elif finding.known:
            matcher, clause = Matcher(self.likely, query), query.clause
            asked = [t for t in clause.ends if t.role == "asked"]
            asked = [t.but(values=(clause.value,)) if clause.value else t for t in asked]
            notes += filter(None, (unjudged(matcher, thing) for thing in asked))
        for condition in query.conditions if finding.known else ():
            anchors = Matcher(self.likely, query).anchors(condition)
            if condition.link in ("before", "after") and len(self.likely.episodes(anchors)) > 1:
                notes.append(f'"{condition.link}" is taken from the first of several times.')
        return notes

    def shortlist(self, reading: Reading, finding: Finding, options: Sequence[str]) -> Shortlist:
        """Claims in doubt speak only where no others do."""
        query = reading.query
        first = shortlist(self.vocabulary, self.likely, query, finding, options)
        if first.supported or self.likely is self.all or query is None:
            return first
        second = shortlist(self.vocabulary, self.all, query, execute(self.all, query), options)
        return replace(second, supported=False) if second.supported or not first.facts else first

    def cited(
        self,
        answer: str,
        known: bool,
        facts: Sequence[Fact],
        notes: Sequence[str] = (),
        doubts: Sequence[Claim] = (),
    ) -> Recollection:
        citations = list(dict.fromkeys([*map(self._cite, facts), *map(self._cite_claim, doubts)]))
        grounds = (claim for fact in facts for claim in self.all.grounds(fact))
        undecided = [claim.id for claim in grounds if is_undecided(claim)]
        notes = [*notes, *[f"It rests on undecided claims: {listed(undecided)}."] * bool(undecided)]
        if len(citations) > MOST_CITATIONS:
            notes.append(f"These are the first {MOST_CITATIONS} of {len(citations)} citations.")
        return Recollection(
            answer=answer,
            known=known,
            citations=tuple(citations[:MOST_CITATIONS]),
            undecided=bool(undecided or doubts),
            notes=tuple(notes),
        )

    def _cite(self, fact: Fact) -> Citation:
        """A relation is cited with its whole span, however little of it was asked about."""
        claim = self.memory.claims[fact.claim]
        if claim.type == "rel" and not fact.event:
            return self._cite_claim(claim)
        return self._citation(claim, self.all.text(fact), fact.start, fact.end)

    def _cite_claim(self, claim: Claim) -> Citation:
        return self._citation(claim, statement(self.memory, claim), *self.memory.frames_of(claim))

    def _citation(self, claim: Claim, text: str, first: int, last: int) -> Citation:
        start, end = map(self.memory.footage.time_of, (first, last))
        return Citation(claim=claim.id, text=text, status=claim.status, start=start, end=end)


def _quoted(words: Iterable[str]) -> str:
    return ", ".join(f'"{each}"' for each in words)
