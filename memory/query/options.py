"""Which of a question's options the memory speaks for."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .. import lexicon
from .executor import Finding
from .facts import Fact, Facts
from .grammar import Grammar
from .matching import Matcher, spans_of
from .phrasing import NUMBERS, normalised, reworded
from .typed import Clause, Query, Thing
from .vocabulary import Vocabulary

SAME_ANSWER = {"true": "yes", "false": "no", "none": "0", "never": "0", "once": "1", "twice": "2"}
NO_THING = {"nobody", "no one", "nothing", "none", "neither", "none of these", "none of them"}
IN_THE_MEMORY = 0.75
"""The chance that the thing asked for is one that the memory holds. Assumed, and not fitted."""


@dataclass
class Shortlist:
    """The options that are left, the best supported first, and the facts that speak for each."""

    options: list[str]
    facts: dict[str, list[Fact]] = field(default_factory=dict)
    supported: bool = False
    """Whether claims say that they answer the question, or only that they could."""

    def prior(self, option: str, among: int) -> float:
        """An option that no claim speaks for is less likely, but the memory may have missed it."""
        if option in self.options:
            return IN_THE_MEMORY / len(self.options)
        return 0 if self.supported else (1 - IN_THE_MEMORY) / (among - len(self.options))


def shortlist(
    vocabulary: Vocabulary,
    facts: Facts,
    query: Query | None,
    found: Finding,
    options: Sequence[str],
) -> Shortlist:
    if found.known and (same := [o for o in options if _says(o, found)]):
        return Shortlist(same, dict.fromkeys(same, found.facts), supported=True)
    if query is None:
        query = Query(asks="which", clause=Clause(subject=Thing(role="asked")))
        named = {o: c for o in options if (c := _with_option(vocabulary, query, o))}
        return _possible(vocabulary, Matcher(facts, query), named, options)
    if query.asks not in ("which", "doings", "timeline"):
        return Shortlist(list(options))
    clauses = {o: c for o in options if (c := _with_option(vocabulary, query, o))}
    # An option that only says again what the question takes for granted is no answer.
    given = [(c.clause.predicates, _labels(c.clause.object)) for c in query.conditions]
    fresh = {o: c for o, c in clauses.items() if (c.predicates, _labels(c.object)) not in given}
    matcher = Matcher(facts, query)
    told = tuple(c for c in query.conditions if c.clause.negated or matcher.anchors(c))
    ways = [query, query.but(conditions=told), query.but(conditions=())]
    for at, way in enumerate(ways):
        if support := _support(facts, way, fresh or clauses, found if at == 0 else None):
            ranked = sorted(support, key=lambda o: -facts.seconds(spans_of(support[o])))
            return Shortlist(ranked, support, supported=at == 0)
    return _possible(vocabulary, matcher, fresh or clauses, options)


def _says(option: str, found: Finding) -> bool:
    def in_short(text: str) -> str:
        words = normalised(text).removesuffix(" times").removesuffix(" time")
        return str(NUMBERS.index(words)) if words in NUMBERS else SAME_ANSWER.get(words, words)

    if found.answer in NO_THING:
        return normalised(option) in NO_THING
    return in_short(option) == in_short(found.answer) or _same_seconds(option, found.answer)


def _same_seconds(option: str, answer: str) -> bool:
    """ "3 seconds" is 3.2 s, as exactly as it says it."""
    said, true = normalised(option).removeprefix("about ").split(), answer.split()
    if len(said) != 2 or said[1][0] != "s" or true[1:] != ["s"]:
        return False
    return said[0] in (true[0], str(round(float(true[0]))))


def _labels(thing: Thing | None) -> tuple[str, ...] | None:
    return thing.labels if thing else None


def _with_option(vocabulary: Vocabulary, query: Query, option: str) -> Clause | None:
    """The query's clause, as it would be if the option were the answer."""
    grammar, clause = Grammar(vocabulary, reworded(normalised(option))), query.clause
    if query.asks == "which":
        side = "subject" if clause.subject.role == "asked" else "object"
        if not (thing := grammar.thing()):
            return None
        return clause.but(**{side: getattr(clause, side).but(parts=(thing,))})
    reading = grammar.clause(clause.subject)
    if not reading or not reading[0].predicates:
        return None
    said = reading[0]
    if said.object is None or (clause.object and said.object.said == "it"):
        said = said.but(object=clause.object)
    return said.but(nth=clause.nth)


def _support(
    facts: Facts, query: Query, clauses: dict[str, Clause], found: Finding | None
) -> dict[str, list[Fact]]:
    matcher = Matcher(facts, query)
    if query.asks == "which" and found:
        side = "subject" if query.clause.subject.role == "asked" else "object"
        fitting = {o: {*matcher.entities(getattr(c, side))} for o, c in clauses.items()}
        wanted = {o: own.intersection(found.entities) for o, own in fitting.items()}
        about = {
            o: [f for f in found.facts if {f.subject, f.object} & own] for o, own in wanted.items()
        }
        return {option: own for option, own in about.items() if own}
    if query.clause.negated:
        return {}
    # "First" and "last" choose among all the options' facts.
    each = {option: matcher.matches(clause) for option, clause in clauses.items()}
    kept = matcher.select(fact for own in each.values() for fact in own)
    support = {
        option: chosen
        for option, own in each.items()
        if (chosen := [f for f in kept if any(_is_part(f, whole) for whole in own)])
    }
    return _most_telling(support, clauses)


def _is_part(part: Fact, whole: Fact) -> bool:
    return (part.claim, part.event, part.subject) == (whole.claim, whole.event, whole.subject)


def _most_telling(
    support: dict[str, list[Fact]], clauses: dict[str, Clause]
) -> dict[str, list[Fact]]:
    """Who eats, picks up or puts down a thing also holds it, and that goes without saying."""
    keys = {option: clauses[option].predicates for option in support}
    obvious = {each for own in keys.values() for key in own for each in _presupposed(key)}
    return {o: own for o, own in support.items() if not obvious & {*keys[o]}} or support


def _presupposed(key: str) -> set[str]:
    known, hold = lexicon.predicate(key), lexicon.predicate("hold")
    held = known.during == "held" or key in (hold.begins, hold.ends)
    return {*known.implies, *(("hold", *hold.implies) if held else ())}


def _possible(
    vocabulary: Vocabulary, matcher: Matcher, clauses: dict[str, Clause], options: Sequence[str]
) -> Shortlist:
    """No claim answers it. Left are the options whose things are there, and can play their part."""
    facts, kept = matcher.facts, {}
    for option, clause in clauses.items():
        subjects, *objects = (matcher.entities(end) for end in clause.ends)
        pairs = [(s, o) for s in subjects for o in (objects[0] if objects else [None]) if s != o]
        known = [lexicon.predicate(key) for key in clause.predicates]
        labels = facts.labels
        pairs = [
            (s, o)
            for s, o in pairs
            if o is None or any(each.plausible(labels[s], labels[o]) for each in known)
        ]
        if pairs:
            kept[option] = [facts.presence(key)[0] for key in filter(None, pairs[0])]
    # The memory cannot speak against an option that it does not understand.
    strange = [o for o in options if o not in clauses and _is_beyond(vocabulary, matcher, o)]
    return Shortlist([*kept, *strange], kept) if kept else Shortlist(list(options))


def _is_beyond(vocabulary: Vocabulary, matcher: Matcher, option: str) -> bool:
    if _with_option(vocabulary, matcher.query, option):
        return False
    named = filter(None, map(vocabulary.noun, normalised(option).split()))
    return all(map(matcher.entities, named))
