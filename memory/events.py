"""What happens: the starts and ends of relations and tracks. Derived, and never stored."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from . import lexicon
from .record import Record
from .sampling import Span, sampling_of
from .state import Memory

MOMENT = 0.3
"""Seconds. What stops for no longer goes on, and what starts so near an edge was going on."""
AWAY = 2.0
"""Seconds without a box after which something has left, and was not merely hidden."""
MOVERS = ("creature", "vehicle", "cycle")

Stretch = tuple[int, int, str]
"""First frame, last frame and claim."""


class Event(Record):
    verb: str
    """A key of the lexicon, such as `pick_up`."""
    subject: str
    object: str | None
    """None for entering and leaving the picture."""
    frame: int
    claim: str
    """The claim whose start or end it is."""


def events(memory: Memory) -> list[Event]:
    """In the order of the video. Undecided claims give events too; rejected ones do not."""
    standing = [memory.claims[row["id"]] for row in memory.standing_rows()]
    states: dict[tuple[str, str, str, str], list[Stretch]] = defaultdict(list)
    found: list[Event] = []
    watched = _watched(memory)

    @cache
    def visits(entity: str) -> list[Span]:
        return _visits(memory, entity)

    for claim in standing:
        if claim.type == "exist" and not memory.entities[claim.about].proposed:
            found += _comings_and_goings(
                memory, claim.about, claim.id, visits(claim.about), watched
            )
        elif claim.type == "rel" and (verbs := _verbs(claim.value)):
            link = memory.relations[claim.about]
            ends = (link.subject, link.object)[:: -1 if lexicon.canonical(claim.value)[1] else 1]
            states[ends[0], ends[1], *verbs].append((link.start, link.end, claim.id))
    for (subject, object_, begins, ends_with), spans in states.items():
        if lexicon.kind_of(label := memory.label_of(subject)) and not _moves(label):
            continue
        if lexicon.kind_of(memory.label_of(object_)) == "ground" and begins == "get_on":
            continue
        for first, last in _unbroken(memory, subject, spans):
            for verb, frame, key, side in (
                (begins, first[0], first[2], -1),
                (ends_with, last[1], last[2], 1),
            ):
                if _seen_beyond(memory, visits(subject), frame, side):
                    found.append(
                        Event(verb=verb, subject=subject, object=object_, frame=frame, claim=key)
                    )
    return sorted(found, key=lambda event: event.frame)


def _verbs(name: str) -> tuple[str, str] | None:
    """Whoever carries or drinks from a thing has picked it up."""
    known = lexicon.predicate(name)
    wider = (*known.implies, *(["hold"] if known.during == "held" else []))
    for each in (known, *map(lexicon.predicate, wider)):
        if each.begins and each.ends:
            return each.begins, each.ends
    return None


def _moves(label: str) -> bool:
    return lexicon.is_one_of(label, MOVERS)


def _frames(memory: Memory, seconds: float) -> int:
    return max(round(seconds * memory.footage.rate), 1)


def _watched(memory: Memory) -> Span:
    """A sparse file says nothing of what comes before its first box, or after its last."""
    extents = [track.extent for track in memory.entities.values() if track.extent]
    if sampling_of(memory).step == 1 or not extents:
        return 0, memory.footage.frames - 1
    return min(start for start, _ in extents), max(end for _, end in extents)


def _visits(memory: Memory, entity: str) -> list[Span]:
    """An entity without boxes is taken to be there throughout."""
    if not (boxes := memory.entities[entity].boxes):
        return [(0, memory.footage.frames - 1)]
    visits: list[Span] = []
    for start, end in sampling_of(memory).held_spans(boxes.frames):
        if visits and start - visits[-1][1] <= _frames(memory, AWAY):
            start = visits.pop()[0]
        visits.append((start, end))
    return visits


def _comings_and_goings(
    memory: Memory, entity: str, claim: str, visits: list[Span], watched: Span
) -> Iterator[Event]:
    if not _moves(memory.label_of(entity)):
        return
    for visit in visits:
        for verb, frame, side in (("enter", visit[0], -1), ("leave", visit[1], 1)):
            if _seen_beyond(memory, [watched], frame, side):
                yield Event(verb=verb, subject=entity, object=None, frame=frame, claim=claim)


def _seen_beyond(memory: Memory, visits: list[Span], frame: int, side: int) -> bool:
    """Whether a moment before (-1) or after (1) lies in the same visit and the same shot."""
    footage, beyond = memory.footage, frame + side * _frames(memory, MOMENT)
    return (
        any(start <= min(frame, beyond) and max(frame, beyond) <= end for start, end in visits)
        and footage.segment_of(frame).shot == footage.segment_of(beyond).shot
    )


def _unbroken(memory: Memory, subject: str, spans: list[Stretch]) -> list[tuple[Stretch, Stretch]]:
    """Of each run of spans that meet, the one that starts it and the one that ends it."""

    def meet(end: int, start: int) -> bool:
        unseen = not memory.entities[subject].boxes_between(end + 1, start - 1)
        bridged = unseen and sampling_of(memory).bridges(end, start)
        return bridged or start - end <= _frames(memory, MOMENT)

    runs: list[tuple[Stretch, Stretch]] = []
    for span in sorted(spans):
        if runs and meet(runs[-1][1][1], span[0]):
            runs[-1] = runs[-1][0], max(runs[-1][1], span, key=lambda each: each[1])
        else:
            runs.append((span, span))
    return runs
