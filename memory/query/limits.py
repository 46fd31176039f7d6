"""What a memory cannot answer, though the query is sound. Each function gives the reason."""

from .. import lexicon
from ..errors import listed
from .matching import Matcher
from .telling import PLACES
from .typed import COMPARE_TWO, Query, Thing

OF_TIME = ("when", "duration", "times", *COMPARE_TWO)


def why_unanswerable(matcher: Matcher) -> str | None:
    facts, query, clause = matcher.facts, matcher.query, matcher.query.clause
    length = facts.seconds([facts.whole])
    if query.start is not None and query.start > length:
        return f"The video ends at {length:.1f} s."
    if query.asks == "explanation":
        return None
    if why := _why_too_intricate(query):
        return why
    for thing in query.things():
        granted = thing.definite or (thing.quantity == "all" and not thing.parts)
        # "Is the dog next to the child?" can be denied without a dog. "Which dog" cannot be told.
        deniable = query.asks == "whether" and not (clause.negated or thing.that or thing.values)
        if granted and not matcher.entities(thing) and not (deniable and thing.quantity != "all"):
            return f'Nothing in it fits "{thing.said}".'
    for condition in query.conditions:
        timing = condition.link != "and" and not condition.clause.negated
        if timing and not matcher.anchors(condition):
            return f'No claim tells the time that "{condition.link}" refers to.'
    timed = matcher.window != facts.whole or query.conditions or query.throughout or clause.nth
    about_presence = not clause.predicates and query.asks not in ("doings", "timeline", "attribute")
    if (about_presence and (timed or query.rank or query.asks in OF_TIME)) or (
        {"enter", "leave"} & set(clause.predicates) and not clause.object
    ):
        entities = matcher.entities(clause.subject)
        if unseen := [key for key in entities if not facts.memory.entities[key].boxes]:
            return f"Without boxes it cannot tell when these are there: {listed(unseen)}."
    if clause.negated or clause.subject.quantity == "all":
        return why_absence_says_nothing(matcher)
    return None


def _why_too_intricate(query: Query) -> str | None:
    """A part of a query that its kind of answer would pass over."""
    clause, sorts = query.clause, query.asks in ("whether", "which", "count", "attribute")
    in_time = query.asks in ("when", "duration", "times") and not clause.negated
    listing = query.asks in ("doings", "timeline", "where", "more")
    counted = [*clause.ends] if sorts else [clause.subject] * in_time
    counted += [part for thing in counted for part in thing.parts]
    for thing in query.things():
        everyone = listing and thing.quantity == "all"
        if thing.quantity != "some" and thing not in counted and not everyone:
            return f'It cannot count "{thing.said}" in such a question.'
    bounded = query.throughout or query.repeats or query.shortest or query.longest
    if (bounded and not sorts and not listing) or (query.rank and query.asks != "which"):
        return "It cannot combine these measures of time."
    if clause.negated and not sorts and query.asks not in ("when", "duration", "times"):
        return 'It cannot place "not" in such a question.'
    if any(c.clause.negated and c.link in ("before", "after") for c in query.conditions):
        return "It cannot tell the time of what does not happen."
    return None


def why_absence_says_nothing(matcher: Matcher) -> str | None:
    """Where the memory never looked, the lack of a claim is no "no"."""
    for thing in matcher.query.things():
        if why := unjudged(matcher, thing):
            return why
    facts, clause = matcher.facts, matcher.query.clause
    if clause.value:
        return unjudged(matcher, clause.subject.but(values=(clause.value,)))
    if not all(map(matcher.entities, clause.ends)):
        return None
    if places := [key for key in clause.predicates if key in PLACES]:
        # Any two things are somewhere, and few of those places are ever written down.
        named = {key for end in clause.ends for key in matcher.entities(end)}
        if not any(fact.subject in named for fact in facts.of(places)):
            return (
                f'No claim about them says "{lexicon.predicate(places[0]).phrase}", or denies it.'
            )
    states = {
        lexicon.lemma(lexicon.plain(value), "VERB"): value
        for values in facts.memory.ontology.attributes.values()
        for value in values
    }
    for key in clause.predicates if clause.object is None else ():
        if key in states:
            return unjudged(matcher, clause.subject.but(values=(states[key],)))
    return None


def unjudged(matcher: Matcher, thing: Thing) -> str | None:
    """Whether entities may fit the description without the memory's knowing."""
    facts = matcher.facts
    for name, values in facts.memory.ontology.attributes.items():
        if {*map(lexicon.plain, values)}.isdisjoint(map(lexicon.plain, thing.values)):
            continue
        lacking = [
            key
            for key in matcher.entities(thing.but(values=()))
            if all(claim.name != name for claim in facts.attributes(key))
            and not any(matcher.evidence_of(key, value) for value in values)
            and (thing.labels or thing.id or lexicon.attribute(name).applies_to(facts.labels[key]))
        ]
        if lacking:
            return f"No claim gives the {name} of {listed(lacking)}."
    if thing.kind:
        grouped = {label for group in facts.memory.ontology.groups.values() for label in group}
        strangers = [
            label
            for label in facts.labels.values()
            if label not in grouped and not lexicon.kind_of(label)
        ]
        if strangers:
            return f'It cannot tell whether "{thing.said}" takes in: {listed(strangers)}.'
    return None
