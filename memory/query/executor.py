"""Answering a typed query from the facts."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from .. import lexicon
from .facts import Fact, Facts, merged
from .limits import why_absence_says_nothing, why_unanswerable
from .matching import Matcher, clipped, gaps_in, spans_of
from .telling import doings, place_in_picture, timeline, whereabouts
from .typed import Amount, Asks, Clause, Query, Thing


@dataclass
class Finding:
    answer: str
    facts: list[Fact] = field(default_factory=list)
    """What the answer cites."""
    entities: list[str] = field(default_factory=list)
    """Those that were asked for."""
    known: bool = True
    """If not, `answer` says why."""
    empty: bool = False
    """Whether it only says that no claim fits."""
    notes: list[str] = field(default_factory=list)


def unknown(why: str, facts: Iterable[Fact] = ()) -> Finding:
    return Finding(why, list(facts), known=False)


def execute(facts: Facts, query: Query) -> Finding:
    matcher = Matcher(facts, query)
    if why := why_unanswerable(matcher):
        return unknown(why)
    finding = _Execution(matcher).finding()
    if finding.empty and (why := why_absence_says_nothing(matcher)):
        return unknown(why, finding.facts)
    return finding


class _Execution:
    def __init__(self, matcher: Matcher) -> None:
        self.matcher, self.facts, self.query = matcher, matcher.facts, matcher.query
        self.clause = self.query.clause
        self.found = matcher.select(matcher.matches(self.clause))
        on_object = self.clause.object and self.clause.object.role == "asked"
        self.side = "object" if on_object else "subject"

    def finding(self) -> Finding:
        ways: dict[Asks, Callable[[], Finding]] = {
            "whether": self._whether,
            "which": self._which,
            "count": self._count,
            "attribute": self._attribute,
            "times": self._times,
            "when": self._when,
            "duration": self._duration,
            "order": self._order,
            "earlier": self._earlier,
            "delay": self._delay,
            "where": self._where,
            "doings": self._doings,
            "timeline": self._timeline,
            "length": lambda: Finding(f"{self.facts.seconds([self.facts.whole]):.1f} s"),
            "more": self._more,
            "explanation": self._explanation,
        }
        return ways[self.query.asks]()

    def _nothing(self, answer: str) -> Finding:
        """It cites what comes nearest: the same at other times or by others, or the things."""
        clause, matches = self.clause, self.matcher.matches
        wider = [clause, clause.but(subject=Thing()), clause.but(object=None)]
        wider = wider if clause.predicates else [clause]
        for values in self.facts.memory.ontology.attributes.values() if clause.value else ():
            wider += [clause.but(value=value) for value in values if clause.value in values]
        for end in clause.ends:
            kin = [
                k for name in end.labels or () for k in self.facts.memory.ontology.group_of(name)
            ]
            wider += [Clause(subject=end), Clause(subject=Thing(labels=tuple(kin)))]
        nearest = next(filter(None, map(matches, [*wider, Clause()])), [])
        return Finding(answer, nearest, empty=True)

    def _with_conditions(self, found: list[Fact]) -> list[Fact]:
        conditions = self.query.conditions
        anchors = (a for c in conditions for fact in found for a in self.matcher.anchors(c, fact))
        return list(dict.fromkeys([*found, *anchors]))

    def _by_entity(self, found: Iterable[Fact], side: str) -> dict[str, list[Fact]]:
        grouped = defaultdict(list)
        for fact in sorted(found, key=lambda fact: fact.start):
            grouped[getattr(fact, side)].append(fact)
        return {key: own for key, own in grouped.items() if self._enough(own)}

    def _enough(self, own: list[Fact]) -> bool:
        """Whether one entity's facts are as frequent, or as unbroken, as the query wants."""
        if self.query.repeats and not self.query.repeats.allows(len(self.facts.episodes(own))):
            return False
        query, seconds = self.query, round(self.facts.seconds(spans_of(own)), 3)
        if not (query.shortest or 0) <= seconds <= (query.longest or seconds):
            return False
        gaps = gaps_in(spans_of(own), self.matcher.window) if self.query.throughout else []
        return all(end - start < self.facts.moment for start, end in gaps)

    def _present(self, thing: Thing) -> dict[str, list[Fact]]:
        seen = {key: self.facts.presence(key) for key in self.matcher.entities(thing)}
        return {key: now for key, own in seen.items() if (now := self.matcher.in_window(own))}

    def _taking_part(self, side: str) -> dict[str, list[Fact]]:
        """The entities on one side of which the clause is true, and the facts that show it."""
        other_side = "object" if side == "subject" else "subject"
        other: Thing | None = getattr(self.clause, other_side)
        doing = self._by_entity(self.found, side)
        if other and other.quantity != "some":
            everyone = self._present(getattr(self.clause, side)) | doing
            doing = {
                key: own
                for key, own in everyone.items()
                if self._suffices(other, {getattr(f, other_side) for f in doing.get(key, ())}, key)
            }
        if not self.clause.negated:
            return doing
        present = self._present(getattr(self.clause, side))
        return {key: own for key, own in present.items() if key not in doing}

    def _suffices(self, thing: Thing, entities: set[str], but: str | None = None) -> bool:
        if isinstance(thing.quantity, Amount):
            return thing.quantity.allows(len(entities))
        if thing.quantity == "some":
            return bool(entities)
        if thing.parts:
            each = ((part, entities & {*self.matcher.entities(part)}) for part in thing.parts)
            return all(self._suffices(*pair) for pair in each)
        return bool(entities) and self._present(thing).keys() - {but} <= entities

    def _shown(self, taking_part: dict[str, list[Fact]], thing: Thing) -> list[Fact]:
        facts = [fact for own in taking_part.values() for fact in own]
        if self.clause.value:
            facts = [*(self.facts.presence(key)[0] for key in taking_part), *facts]
        if not self.clause.predicates:
            evidence = self.matcher.evidence_of
            facts += [f for key in taking_part for v in thing.values for f in evidence(key, v)]
            for inner in thing.that:
                related = self.matcher.matches(inner)
                facts += [f for f in related if taking_part.keys() & {f.subject, f.object}]
        return self._with_conditions(facts)

    def _whether(self) -> Finding:
        subject, doing = self.clause.subject, self._taking_part("subject")
        holds, shown = self._suffices(subject, set(doing)), self._shown(doing, subject)
        if not doing:
            nothing = self._nothing("yes" if holds else "no")
            return Finding(nothing.answer, self.found) if self.found else nothing
        finding = Finding("yes" if holds else "no", shown, list(doing))
        if subject.quantity != "some":
            present = self._present(subject)
            total = len(present.keys() | doing.keys())
            finding.notes.append(f"It is true of {len(doing)} of {total}.")
            finding.facts += [own[0] for key, own in present.items() if key not in doing]
        return finding

    def _asked(self) -> Finding:
        thing, doing = getattr(self.clause, self.side), self._taking_part(self.side)
        if doing and (rank := self.query.rank):
            worth = {
                key: len(self.facts.episodes(own))
                if rank == "most often"
                else round(self.facts.seconds(spans_of(own)), 3)
                for key, own in doing.items()
            }
            best = (min if rank == "shortest" else max)(worth.values())
            doing = {key: own for key, own in doing.items() if worth[key] == best}
        if doing:
            return Finding("", self._shown(doing, thing), list(doing))
        nothing = self._nothing("nobody" if thing.said.startswith("who") else "nothing")
        return Finding(nothing.answer, self.found) if self.found else nothing

    def _which(self) -> Finding:
        finding = self._asked()
        names = dict.fromkeys(self.facts.labels[key] for key in finding.entities)
        finding.answer = ", ".join(names) or finding.answer
        return finding

    def _count(self) -> Finding:
        finding = self._asked()
        finding.answer = str(len(finding.entities))
        return finding

    def _more(self) -> Finding:
        one, other = map(self._present, self.clause.ends)
        shown = [own[0] for own in (one | other).values()]
        note = f"There are {len(one)} and {len(other)}."
        return Finding("yes" if len(one) > len(other) else "no", shown, notes=[note])

    def _attribute(self) -> Finding:
        asked, name = self._asked(), lexicon.plain(self.query.attribute or "")
        claims = [
            (key, claim)
            for key in asked.entities
            for claim in self.facts.attributes(key)
            if lexicon.plain(claim.name or "") == name
        ]
        if not claims:
            return unknown(f"No claim gives the {name}.", asked.facts if asked.entities else ())
        shown = [f for key, claim in claims for f in self.matcher.evidence_of(key, claim.value)]
        finding = Finding(", ".join(dict.fromkeys(claim.value for _, claim in claims)), shown)
        if lacking := [key for key in asked.entities if key not in dict(claims)]:
            finding.notes.append(f"No claim gives the {name} of {', '.join(lacking)}.")
        return finding

    def _stretches(self) -> list[Fact]:
        """When the clause holds. A negated one holds while its subject is there and it does not."""
        if self.clause.subject.quantity != "some":
            return self._while_enough()
        if not self.clause.negated:
            return self.found
        gaps = gaps_in(spans_of(self.matcher.matches(self.clause)), self.facts.whole)
        if not self.clause.predicates:
            seen = self.matcher.matches(self.clause)[:1]
            return self.matcher.select(replace(f, start=a, end=b) for f in seen for a, b in gaps)
        seen = self.matcher.matches(Clause(subject=self.clause.subject))
        return self.matcher.select(clipped(seen, gaps))

    def _while_enough(self) -> list[Fact]:
        """When as many take part as the question says: three, all or none."""
        every, subject = self.matcher.matches(self.clause), self.clause.subject
        cuts = {0, self.facts.whole[1] + 1, *(at for f in every for at in (f.start, f.end + 1))}
        spans = [
            (start, after - 1)
            for start, after in pairwise(sorted(cuts))
            if self._suffices(subject, {f.subject for f in every if f.start <= start <= f.end})
        ]
        return self.matcher.select(
            replace(f, start=a, end=b) for f in every[:1] for a, b in merged(spans)
        )

    def _timed(self, nothing: str, answer: Callable[[list[Fact]], str]) -> Finding:
        if not (found := self._stretches()):
            return self._nothing(nothing)
        shown = found if found is self.found else self.matcher.matches(self.clause)
        return Finding(answer(found), self._with_conditions(shown or found))

    def _times(self) -> Finding:
        mutual = any(lexicon.predicate(key).mutual for key in self.clause.predicates)

        def count(found: list[Fact]) -> str:
            once = {(f.claim, f.event, f.start): f for f in found}.values() if mutual else found
            return str(len(self.facts.episodes(once)))

        return self._timed("0", count)

    def _when(self) -> Finding:
        return self._timed("never", self.facts.whenever)

    def _duration(self) -> Finding:
        finding = self._timed("0 s", lambda found: f"{self.facts.seconds(spans_of(found)):.1f} s")
        if self.found and all(fact.event or self.clause.edge for fact in self.found):
            return unknown("That is a moment, and has no length in the memory.", self.found)
        if len(spans := spans_of(self._stretches())) > 1:
            finding.notes.append(f"That is the sum of {len(spans)} stretches.")
        return finding

    def _order(self) -> Finding:
        found = self.matcher.in_window(self.matcher.matches(self.clause))
        anchors = [a for f in found for a in self.matcher.anchors(self.query.conditions[0], f)]
        if not anchors:
            return unknown("No claim says that both happen.", found)
        first, last = min(a.start for a in anchors), max(a.start for a in anchors)
        starts = [episode[0].start for episode in self.facts.episodes(found)]
        sides = ["before"] * (min(starts) < last) + ["after"] * (max(starts) > first)
        answer = " and ".join(sides) or "at the same time"
        return Finding(answer, list(dict.fromkeys([*found, *anchors])))

    def _earlier(self) -> Finding:
        order = self._order()
        if order.known:
            first = min(fact.start for fact in order.facts)
            order.answer = self._told([f for f in order.facts if f.start == first]).answer
        return order

    def _delay(self) -> Finding:
        if not self.found:
            return unknown("No claim says that it happens after that.")
        first = min(self.found, key=lambda fact: fact.start)
        anchors = self.matcher.anchors(self.query.conditions[0], first)
        anchor = max(
            (a for a in anchors if a.end <= first.start), key=lambda a: a.end, default=None
        )
        if not anchor:
            return unknown("No claim says that it happens after that.")
        seconds = self.facts.footage.time_of(first.start) - self.facts.footage.time_of(anchor.end)
        note = "That is from the end of the one to the start of the other."
        return Finding(f"{seconds:.1f} s", [anchor, first], notes=[note])

    def _where(self) -> Finding:
        if not self.found:
            return unknown("No claim says that it happens, or is there then.")
        if places := whereabouts(self.facts, self.found):
            return self._told(places)
        if place := place_in_picture(self.facts, self.found):
            return Finding(place, self.found, notes=["That is read from its boxes."])
        when = self.facts.whenever(self.found)
        return unknown(f"No claim says where. It is {when}.", self.found)

    def _told(self, found: list[Fact]) -> Finding:
        sentences = dict.fromkeys(map(self.facts.text, found))
        return Finding("; ".join(sentences), self._with_conditions(found))

    def _doings(self) -> Finding:
        found = doings(self.matcher)
        return self._told(found) if found else unknown("No claim says what happens then.")

    def _timeline(self) -> Finding:
        lines, found, left_out = timeline(self.matcher)
        if not found:
            return unknown("No claim says what happens then.")
        notes = [f"{left_out} more lines are left out: ask about some seconds."] * bool(left_out)
        return Finding("\n".join(lines), found, notes=notes)

    def _explanation(self) -> Finding:
        named = {key for end in self.clause.ends for key in self.matcher.entities(end)}
        related = [f for f in self.facts.relations if named & {f.subject, f.object}]
        found = self.found if self.clause.predicates else []
        found = found or self.matcher.in_window(related) or self.found
        return unknown("Claims say what happens, but not why or how.", found)
