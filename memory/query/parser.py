"""An English question as a typed query, with no model. What it cannot place, it names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from .. import lexicon
from .grammar import PRONOUN, Grammar
from .phrasing import (
    normalised,
    reworded,
    take,
    take_lasting,
    take_ordinal,
    take_repeats,
    take_window,
    tidy,
)
from .sentence import BE, DO, GRAMMAR, HAVE
from .typed import NEED_AN_ASKED_THING, Amount, Asks, Clause, Condition, Query, Thing
from .vocabulary import Vocabulary, everyday, singular

LINKS = {
    "before": "before", "until": "before", "after": "after", "once": "after", "while": "while",
    "when": "while", "whenever": "while", "as": "while", "BEFORE_OR_AFTER": "before",
}  # fmt: skip
LINK = rf"(?:(right|just|immediately|directly) )?({'|'.join(LINKS)})"
HELPER = "|".join(sorted({*BE, *DO, *HAVE}))
OPENINGS: dict[str, Asks] = {
    "HOW_OFTEN": "times",
    "HOW_LONG": "duration",
    "HOW_LATE": "delay",
    "EARLIER": "earlier",
    "LENGTH": "length",
    "when": "when",
    "where": "where",
    "describe": "timeline",
    r"why|how(?! many| \w+ (?:is|are|was|were)\b)(?: come)?": "explanation",
}
RANKS = {
    r"(?:for )?(?:the )?(?:longest|longer)(?: time)?": "longest",
    r"(?:for )?(?:the )?(?:shortest|shorter)(?: time)?": "shortest",
    r"(?:the )?(?:most|more) (?:often|times)": "most often",
}
MOST_CONDITIONS = 8
MAY_SET_THE_SCENE = ("which", "attribute", "when", "duration", "doings")
"""These take for granted that it happens, so a place or clothes only point at it."""


@dataclass
class Reading:
    query: Query | None = None
    unplaced: list[str] = field(default_factory=list)
    """Words that the query leaves out, so that its answer is not the question's."""
    passed_over: list[str] = field(default_factory=list)
    """Places and clothes, which no claim records."""


def parse(vocabulary: Vocabulary, question: str) -> Reading:
    parser = _Parser(vocabulary)
    parser.reading.query = parser.query(normalised(question))
    return parser.reading


class _Parser:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary, self.reading = vocabulary, Reading()
        self.parts: dict[str, Any] = {}
        self.asides: list[str] = []
        self.nth: int | None = None

    def query(self, text: str) -> Query | None:
        footage = self.vocabulary.memory.footage
        window, text = take_window(reworded(text), footage)
        main, tails = _split(reworded(_main_clause_first(text)))
        asks, main = self._opening(self._take_adverbs(main))
        main, *also = self._conjuncts(main)
        asks, clause = self._main(asks, main)
        if asks == "explanation" and not clause:
            clause = Clause(subject=self._mentioned(text))
        tails = [("", "and", words) for words in also] + tails
        if len(tails) > MOST_CONDITIONS:
            self.reading.unplaced += [words for _, _, words in tails[MOST_CONDITIONS:]]
        conditions = [
            condition
            for tail in tails[:MOST_CONDITIONS]
            for condition in self._conditions(*tail, clause or Clause(), asks)
        ][:MOST_CONDITIONS]
        if not clause:
            return None
        if conditions and any(link == "BEFORE_OR_AFTER" for _, link, _ in tails):
            asks = "order"
        if window.edge and asks in ("which", "doings", "timeline") and clause.predicates:
            window, self.nth = window.widened(footage), self.nth or window.edge
        if asks == "when" and self.nth in (1, -1) and not clause.predicates:
            clause = clause.but(edge="start" if self.nth == 1 else "end")  # "Last seen"
        if asks in MAY_SET_THE_SCENE and clause.predicates:
            ends = zip(("subject", "object"), map(self._as_recorded, clause.ends), strict=False)
            clause = clause.but(**dict(ends))
        self._judge_asides(asks, clause)
        if asks == "which" and self.asides and not clause.predicates and not clause.value:
            return None  # In "what does the child juggle?", the strange word is the point.
        clause = self._with_pronouns(clause, [c.clause for c in conditions]).but(nth=self.nth)
        try:
            times = {"start": window.start, "end": window.end}
            return Query(asks=asks, clause=clause, conditions=conditions, **times, **self.parts)
        except ValueError:
            self.reading.unplaced.append(text)
            return None

    def _take_adverbs(self, text: str) -> str:
        always, text = take("always", text)
        self.parts["throughout"] = bool(always)
        for pattern, rank in RANKS.items():
            found, rest = take(pattern, text)
            if found and re.match("who|wh(at|ich)", text):
                self.parts["rank"], text = rank, rest
        lasting, text = take_lasting(text)
        self.parts |= lasting
        self.parts["repeats"], text = take_repeats(text)
        self.nth, text = take_ordinal(text)
        return tidy(text)

    def _opening(self, text: str) -> tuple[Asks, str]:
        for pattern, asks in OPENINGS.items():
            if found := re.match(rf"(?:{pattern})(?!\S)", text):
                return asks, tidy(text[found.end() :])
        for words, name in self.vocabulary.attributes.items():
            said = re.escape(words)
            ways = rf"wh(?:at|ich) (?:{said}(?: of)?|(?:{HELPER}) the {said} of) (.+?)(?: have)?"
            found = re.fullmatch(rf"{ways}|what (.+) (?:own|s) {said}", text)
            values = "|".join(map(re.escape, self.vocabulary.memory.ontology.attributes[name]))
            found = found or re.fullmatch(
                rf"(?:is|are|was|were) (.+) (?:{values}) or (?:{values})", text
            )
            if found:
                self.parts["attribute"] = name
                return "attribute", f"which {next(filter(None, found.groups()))}"
        if re.match(
            r"what \S+ .*\b(?:do|doing|done)(?: next| then)?(?: (?:with|to|on|in) .*)?$", text
        ):
            return "doings", text.removeprefix("what ")
        if text.startswith("how many "):
            return "count", text
        return ("which" if re.match(r"(who|what|which)\b", text) else "whether"), text

    def _conjuncts(self, text: str) -> list[str]:
        """ "Holds a cup and rides a bicycle" is two clauses. "A cup and a ball" is not."""
        pieces = re.split(r" (?:, )?(?:and|but) ", text)
        clauses = pieces[:1]
        for piece in pieces[1:]:
            words = [word for word in piece.split() if word not in (*BE, *DO, "not", "never")]
            starts = (words[:length] for length in range(1, min(len(words), 4) + 1))
            is_verb = any(lexicon.is_predicate(" ".join(start)) for start in starts)
            if is_verb and not self.vocabulary.noun(" ".join(words)):
                clauses.append(piece)
            else:
                clauses[-1] += f" and {piece}"
        return clauses

    def _main(self, asks: Asks, text: str) -> tuple[Asks, Clause | None]:
        if asks == "length" or (asks == "timeline" and not text):
            return asks, Clause()
        if found := re.fullmatch(r"(?:are|were) there (more|fewer|less) (.+) than (.+)", text):
            sides = [self._clause(words) for words in found.groups()[1:]]
            things = [_as_thing(side) for side in sides if side][:: 1 if found[1] == "more" else -1]
            return "more", Clause(subject=things[0], object=things[1]) if all(sides) else None
        if asks == "doings":
            before, after = re.split(
                r"(?<=.) (?:do|doing|done)\b(?!.* do(?:ing|ne)?\b)", text, maxsplit=1
            )
            with_, object_ = take("^(?:with|to)", tidy(after))
            doer = self._clause(before if with_ else f"{before} {after}")
            other = self._clause(object_) if with_ else None
            if not doer or (with_ and not other):
                return asks, None
            return asks, Clause(subject=_as_thing(doer), object=other and _as_thing(other))
        text, among = self._take_alternatives(text) if asks == "which" else (text, None)
        clause = self._clause(text)
        if clause and among:
            side = "subject" if clause.subject.role == "asked" else "object"
            clause = clause.but(**{side: getattr(clause, side).but(parts=among.parts)})
        if clause and asks == "timeline":
            return asks, Clause(subject=_as_thing(clause))
        if clause and asks == "whether" and (choice := _as_a_choice(clause, text)):
            return "which", choice
        if clause and asks == "whether" and self._means_all(clause):
            clause = clause.but(subject=clause.subject.but(quantity="all"))
        if clause and (asks in NEED_AN_ASKED_THING) != any(t.role == "asked" for t in clause.ends):
            self.reading.unplaced.append(text)
            return asks, None
        return asks, clause

    def _means_all(self, clause: Clause) -> bool:
        """As "the cars" does, and "the adult" in "does the adult not hold it?"."""
        subject = clause.subject
        head = next(filter(self.vocabulary.noun, subject.said.split()), "")
        plural = singular(head) != head and bool(clause.predicates or clause.value)
        return subject.definite and subject.quantity == "some" and (plural or clause.negated)

    def _take_alternatives(self, text: str) -> tuple[str, Thing | None]:
        """ "Who holds it, the child or the adult?" """
        for found in re.finditer(r" , | (?=the |an? )", text) if " or " in text else ():
            among = Grammar(self.vocabulary, text[found.end() :]).thing()
            rest = Grammar(self.vocabulary, text[: found.start()]).clause()
            if among and among.parts and rest and rest[0].object:
                return text[: found.start()], among
        return text, None

    def _clause(self, text: str, subject: Thing | None = None) -> Clause | None:
        grammar = Grammar(self.vocabulary, text)
        if found := grammar.clause(subject):
            self.asides += found[1]
            return found[0]
        words, stuck = grammar.words, grammar.furthest
        strange = [word for at, word in enumerate(words) if grammar.is_strange(at)]
        stuck = min(stuck, len(words) - 1)
        while stuck > 0 and words[stuck - 1] in GRAMMAR:
            stuck -= 1
        self.reading.unplaced += strange or [" ".join(words[stuck:]) or text]
        return None

    def _conditions(
        self, closely: str, word: str, text: str, main: Clause, asks: Asks
    ) -> Iterator[Condition]:
        link = LINKS.get(word, "and")
        if closely and link != "while":
            self.nth = self.nth or (1 if link == "after" else -1)
        nth, text = take_ordinal(text)
        subject = main.subject.but(role="subject", quantity="some")
        for words in self._conjuncts(text):
            if not (clause := self._clause(words, subject)):
                continue
            if not clause.predicates and not clause.value and link != "while":
                clause = _in_place_of(clause.subject, main, self.vocabulary)
            if clause.subject.quantity == Amount(most=0):  # "While nobody holds it"
                clause = clause.but(subject=clause.subject.but(quantity="some"), negated=True)
            clause = _bound(clause, main).but(nth=nth)
            subject = clause.subject
            yield Condition.model_validate({"link": link, "clause": clause})

    def _mentioned(self, text: str) -> Thing:
        things = (self.vocabulary.noun(word) for word in text.split())
        return Thing(parts=tuple(filter(None, things)))

    def _with_pronouns(self, main: Clause, others: list[Clause]) -> Clause:
        """ "Who holds it after the child throws the ball?" """
        named = [end for clause in others for end in clause.ends if end.labels and not end.role]
        for side, end in zip(("subject", "object"), main.ends, strict=False):
            meant = next((thing for thing in named if _may_mean(end, thing)), None)
            main = main.but(**{side: meant}) if meant else main
        return main

    def _as_recorded(self, thing: Thing) -> Thing:
        """ "The red bat" may be a bat whose colour no claim gives."""
        if not (thing.definite and thing.values and self.vocabulary.may_have(thing)):
            return thing
        self.asides += thing.values
        return thing.but(values=(), vague=True)

    def _judge_asides(self, asks: Asks, clause: Clause) -> None:
        settings, vocabulary = everyday().settings, self.vocabulary
        has_more = bool(clause.predicates) or asks in ("attribute", "doings")
        for aside in self.asides:
            grammar = Grammar(vocabulary, aside)
            strange = {word for at, word in enumerate(grammar.words) if grammar.is_strange(at)}
            harmless = asks in MAY_SET_THE_SCENE and has_more and strange <= settings
            (self.reading.passed_over if harmless else self.reading.unplaced).append(aside)


def _main_clause_first(text: str) -> str:
    """ "After the child throws it, who holds the ball?" """
    if not re.match(rf"{LINK} (?!(?:{HELPER})\b)", text):
        return text
    found = re.search(r" , | (?=(?:who|what|which|where|how|do|does|did)\b)", text)
    return f"{text[found.end() :]} {text[: found.start()]}" if found else text


def _split(text: str) -> tuple[str, list[tuple[str, str, str]]]:
    """The main clause, and for each other: a word such as "right", its link, and its words."""
    main, *rest = re.split(rf"(?: ,| and| but)? {LINK}(?= )", text)
    tails = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
    return main, [(closely or "", link, tidy(words)) for closely, link, words in tails]


def _as_thing(clause: Clause) -> Thing:
    """ "The person on the bicycle" reads as a clause, and here means its subject."""
    if clause.value:
        return clause.subject.but(values=(*clause.subject.values, clause.value))
    if not clause.predicates:
        return clause.subject
    return clause.subject.but(that=(clause.but(subject=Thing(role="itself")),))


def _as_a_choice(clause: Clause, text: str) -> Clause | None:
    """ "Does the child hold the ball or the cup?" wants one of the two."""
    for side, end in zip(("subject", "object"), clause.ends, strict=False):
        if clause.predicates and end.parts and " or the " in text:
            return clause.but(**{side: end.but(role="asked")})
    return None


def _in_place_of(thing: Thing, main: Clause, vocabulary: Vocabulary) -> Clause:
    """In "who holds the ball after the child?", the child too holds the ball."""
    acts = thing.id or {*(thing.labels or ())} <= {*vocabulary.actors}
    if main.object and (main.object.role == "asked" or not acts) and main.subject.role != "asked":
        return main.but(subject=main.subject.but(role="subject"), object=thing)
    return main.but(subject=thing, object=main.object and main.object.but(role="object"))


def _may_mean(pronoun: Thing, thing: Thing) -> bool:
    shared = None in (pronoun.labels, thing.labels) or {*(pronoun.labels or ())} & {
        *(thing.labels or ())
    }
    return pronoun.said == PRONOUN and thing.said != PRONOUN and bool(shared)


def _bound(clause: Clause, main: Clause) -> Clause:
    """With its pronouns standing for the main clause's subject and object."""
    sides = dict(zip(("subject", "object"), main.ends, strict=False))
    for side, end in zip(("subject", "object"), clause.ends, strict=False):
        meant = {role: t for role, t in sides.items() if t.said and _may_mean(end, t)}
        for role, thing in meant.items():
            bound = end.but(role="either") if len(meant) > 1 else thing.but(role=role)
            clause = clause.but(**{side: bound.but(quantity="some")})
    return clause
