"""The report's cards: what was changed or is suspect, by whom and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import jinja2

from ...memory.claims import Claim, Evidence
from ...memory.errors import listed
from ...memory.past import GOING_BACK, Past, deciders, standing_entries
from ...memory.provenance import LogEntry
from ...memory.questions import queue, statement
from ...memory.state import Memory
from ...video.working_copy import WorkingCopy
from ..wording import frames_in_words, repairs_in_words
from .changes import Changes
from .pictures import Figure, draw, figures_of, keyframes_of

MOST_ILLUSTRATED = 200
"""Cards in each section, so that the file stays small enough to mail."""
ROUTINE = ("accept", "escalate")
"""Of the arbiter, only the last of these is told."""
BOOKKEEPING = ("initialise", "evidence", "schedule", "propose_claim", *GOING_BACK)


@dataclass
class Deed:
    entry: LogEntry
    then: str
    """The claim in the words of that time, where those are not today's."""
    undone: bool


@dataclass
class Card:
    claim: Claim
    status: str
    statement: str
    decided_by: str | None
    changes: list[str]
    repairs: dict[str, str]
    history: list[Deed]
    evidence: list[Evidence]
    figures: list[Figure]


class Cards:
    def __init__(self, memory: Memory) -> None:
        self._memory, self._past, self.changes = memory, Past(memory), Changes(memory)
        self._deciders = deciders(memory)
        self._standing = {entry["revision"] for entry in standing_entries(memory)}
        self._log: dict[str | None, list[LogEntry]] = {}
        for entry in memory.log():
            self._log.setdefault(entry.claim, []).append(entry)

    def card(self, claim: Claim, changes: list[str], illustrated: bool) -> Card:
        memory, entries = self._memory, self._log.get(claim.id, [])
        standing = (entry for entry in entries if entry.revision in self._standing)
        latest = {(e.role, e.evidence.source): e.evidence for e in standing if e.evidence}
        return Card(
            claim,
            memory.status_of(claim),
            _sentence(memory, claim),
            self._deciders.get(claim.id),
            changes,
            {} if claim.locked else repairs_in_words(memory, claim),
            list(self._history(claim, entries)),
            list(latest.values()),
            figures_of(memory, claim, self.changes.redrawn(claim)) if illustrated else [],
        )

    def _history(self, claim: Claim, entries: list[LogEntry]) -> Iterator[Deed]:
        """One line for each thing that someone did."""
        done = [
            *{
                (e.revision, e.operation): e for e in entries if e.operation not in BOOKKEEPING
            }.values()
        ]
        last = next((e for e in reversed(done) if e.revision in self._standing), None)
        today = statement(self._memory, claim)
        for entry in done:
            if entry.operation not in ROUTINE or entry.role != "arbitration" or entry is last:
                then = self._past.at(entry.revision)
                said = statement(then, then.claims[claim.id]) if claim.id in then.claims else today
                yield Deed(entry, said * (said != today), entry.revision not in self._standing)


def write(memory: Memory, copy: WorkingCopy) -> bytes:
    cards = Cards(memory)
    live = [claim for claim in memory.claims.values() if not memory.is_retired(claim)]
    altered = [(claim, changes) for claim in live if (changes := cards.changes.of(claim))]
    doubted = (
        claim
        for claim in live
        if claim.status == "unverified"
        and (claim.sightings or any(e.verdict < 0 for e in memory.evidence_for(claim.id)))
    )
    changed, suspect = (
        [
            cards.card(claim, changes, at < MOST_ILLUSTRATED)
            for at, (claim, changes) in enumerate(own)
        ]
        for own in (altered, [(claim, list[str]()) for claim in (*queue(memory), *doubted)])
    )
    draw((figure for card in changed + suspect for figure in card.figures), copy)
    named = {card.claim.id for card in changed + suspect}
    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    page = environment.from_string(template).render(
        name=Path(memory.footage.source).name,
        footage=memory.footage,
        revision=memory.revision,
        time=memory.entries[-1]["time"],
        models=listed(entry["model"] for entry in memory.entries if entry.get("model")),
        warnings=memory.header.warnings,
        counts=memory.status_counts(),
        coverage=memory.coverage(),
        frames_in_words=frames_in_words,
        changed=changed,
        suspect=suspect,
        rest=[(claim, _sentence(memory, claim)) for claim in live if claim.id not in named],
        keyframes=keyframes_of(memory, copy),
        most_illustrated=MOST_ILLUSTRATED,
    )
    return page.encode()


def _sentence(memory: Memory, claim: Claim) -> str:
    """A label's statement begins with an id, whose letter case must stay."""
    said = statement(memory, claim)
    return f"Object {said}" if claim.type == "label" else said[0].upper() + said[1:]
