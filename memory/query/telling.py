"""Answers that are several sentences: what someone does, where a thing is, and a timeline."""

from collections import Counter
from collections.abc import Sequence

from .. import lexicon
from ..geometry import centre
from .facts import PRESENT, Fact, Facts
from .matching import Matcher, clipped, spans_of
from .typed import Clause

MOST_LINES = 60
PLACES = ("left_of", "right_of", "above", "below", "next_to", "in_front_of", "behind")
SUPPORTS = ("on", "inside")
THIRDS = ("on the left of", "in the middle of", "on the right of")


def is_place(predicate: str) -> bool:
    """Whether it only says where two things are, which nobody does."""
    return not {predicate, *lexicon.predicate(predicate).implies}.isdisjoint(PLACES)


def _in_order(facts: Sequence[Fact]) -> list[Fact]:
    return sorted(facts, key=lambda fact: (fact.start, fact.end))


def _chosen(matcher: Matcher, every: Sequence[Fact]) -> list[Fact]:
    """In order. What goes on from start to end is neither the first thing nor the last."""
    facts, query = matcher.facts, matcher.query
    found = Matcher(facts, query.but(clause=query.clause.but(nth=None))).select(every)
    if not (nth := query.clause.nth):
        return _in_order(found)
    lasting = {fact.claim for fact in every if (fact.start, fact.end) == facts.whole}
    found = [fact for fact in found if fact.claim not in lasting] or found
    moments = [fact.start if nth > 0 else -fact.end for fact in found]
    wanted = sorted(set(moments))[abs(nth) - 1 : abs(nth)]
    return _in_order([fact for fact, at in zip(found, moments, strict=True) if at in wanted])


def doings(matcher: Matcher) -> list[Fact]:
    facts, query = matcher.facts, matcher.query
    subjects = set(matcher.entities(query.clause.subject))
    objects = set(matcher.entities(query.clause.object)) if query.clause.object else None
    # What is going on needs no word on how it began, but what comes next may be just that.
    events = facts.events if query.conditions or query.clause.nth or objects is not None else []
    own = [
        fact
        for fact in (*facts.relations, *events, *facts.states)
        if fact.subject in subjects and (objects is None or fact.object in objects)
    ]
    actions = [fact for fact in own if not is_place(fact.predicate)]
    return _chosen(matcher, actions) or _chosen(matcher, own)


def whereabouts(facts: Facts, found: Sequence[Fact]) -> list[Fact]:
    entities, said = {fact.subject for fact in found}, {fact.claim for fact in found}
    places = [fact for fact in facts.of([*SUPPORTS, *PLACES]) if fact.subject in entities]
    held = [fact for fact in facts.of(["hold", "wear"]) if fact.object in entities]
    others = [fact for fact in (*places, *held) if fact.claim not in said]
    return _in_order(clipped(others, spans_of(found)))


def place_in_picture(facts: Facts, found: Sequence[Fact]) -> str | None:
    """Of one entity that stays in one third of the picture."""
    if len({fact.subject for fact in found}) > 1 or found[0].predicate != PRESENT:
        return None
    track = facts.memory.entities[found[0].subject]
    if not track.boxes:
        return None
    frames = [frame for f in found for frame in (f.start, (f.start + f.end) // 2, f.end)]
    across = (centre(track.box_near(frame))[0] / facts.footage.width for frame in frames)
    thirds = dict.fromkeys(THIRDS[min(max(int(share * 3), 0), 2)] for share in across)
    return f"{', then '.join(thirds)} the picture"


def timeline(matcher: Matcher) -> tuple[list[str], list[Fact], int]:
    """Its lines, their facts, and how many lines were left out."""
    facts, subject = matcher.facts, matcher.query.clause.subject
    named = set(matcher.entities(subject))
    every = [f for f in (*facts.relations, *facts.events) if named & {f.subject, f.object}]
    actions = [fact for fact in every if not is_place(fact.predicate)]
    ordinal = matcher.query.clause.nth
    found = _chosen(matcher, actions if ordinal else every)
    left_out = max(len(found) - MOST_LINES, 0)
    found = _in_order(sorted(found, key=lambda fact: is_place(fact.predicate))[:MOST_LINES])
    lines = [f"{facts.when((fact.start, fact.end))}: {facts.text(fact)}" for fact in found]
    if ordinal or matcher.query.conditions:
        return lines, found, left_out
    seen = {f.subject: f for f in matcher.in_window(matcher.matches(Clause(subject=subject)))}
    counts = Counter(_described(facts, key) for key in seen)
    cast = ", ".join(name if n == 1 else f"{name} ({n})" for name, n in counts.items())
    return [f"in the picture: {cast}", *lines], [*found, *seen.values()], left_out


def _described(facts: Facts, entity: str) -> str:
    colours = [c.value for c in facts.attributes(entity) if lexicon.plain(c.name or "") == "color"]
    return " ".join([*colours, lexicon.spoken(facts.labels[entity])])
