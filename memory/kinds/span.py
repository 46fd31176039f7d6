"""That a relation starts and ends when the graph says. Its `name` is the relation's id."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .. import lexicon
from ..claims import Claim
from ..record import Json
from .track_doubts import TrackDoubt

if TYPE_CHECKING:
    from ..state import Memory


class SpanKind(TrackDoubt):
    name = "span"

    def wording(self, memory: "Memory", claim: Claim, nouns: Sequence[str]) -> tuple[str, str]:
        when = _in_words(memory, *self.frames(memory, claim))
        return nouns[0], f"{lexicon.predicate(claim.value).phrase} {nouns[1]} {when}"

    def question(self, memory: "Memory", claim: Claim, nouns: Sequence[str], frame: int) -> str:
        asked = super().question(memory, claim, nouns, frame)
        if not (span := suggested_span(memory, claim)):
            return asked
        return f"{asked} Say no if it starts or ends elsewhere, as {_in_words(memory, *span)}."

    def repair(self, memory: "Memory", claim: Claim, answer: str) -> Sequence[Json]:
        """A "yes" mends nothing, but it also settles the relation itself."""
        if answer == "yes" and claim.name in memory.relations:
            start, end = self.frames(memory, claim)
            return [{"op": "set_span", "relation": claim.name, "start": start, "end": end}]
        return super().repair(memory, claim, answer)


def suggested_span(memory: "Memory", claim: Claim) -> tuple[int, int] | None:
    """None for a claim of another kind, and for an answered one that came from a file."""
    steps = memory.repairs_of(claim).get("no", ()) if claim.type == SpanKind.name else ()
    return next(((step["start"], step["end"]) for step in steps), None)


def _in_words(memory: "Memory", start: int, end: int) -> str:
    first, last = (f"{memory.footage.time_of(frame):.1f} s" for frame in (start, end))
    return f"at {first}" if first == last else f"from {first} to {last}"


def outdated_span(memory: "Memory", doubt: Claim, changed: Sequence[Claim]) -> bool:
    """Its suggestion was made for the relations that its two entities had then."""
    return doubt.type == SpanKind.name and any(
        claim.about == doubt.name or {*memory.subjects_of(claim)} == {*memory.subjects_of(doubt)}
        for claim in changed
        if claim.type == "rel"
    )
