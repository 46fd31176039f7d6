"""Turning a claim into a probe, and the answer into evidence: P_a and Parse in Eq. 5.

No probe asks only whether the claim is right, because models say yes to nearly anything. The
claimed value has to win against its alternatives.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from scipy.special import expit

from ...backends.protocols import NONE_OF_THESE, Answer, Probe
from ...memory import lexicon
from ...memory.claims import Claim, Evidence, Source, Verdict
from ...memory.ontology import Ontology
from ...memory.questions import noun
from ...memory.state import Memory
from ...prompts import prompt
from ...video.pictures import View
from ..fusion.belief import log_odds

DECISIVE = 0.2
"""How far from an even chance an answer must be to count as a verdict."""
KEPT_ALTERNATIVES = 5
RIVAL_PREDICATES = 4


@dataclass(frozen=True)
class Check:
    claim: Claim
    probe: Probe
    values: Mapping[str, str]
    """The claim value that each of the probe's options stands for."""


def label_probe(ontology: Ontology, views: tuple[View, ...], label: str) -> Probe:
    # Asked for "the object", a model looks past the child and names the ball in its hands.
    people = [name for name in ontology.labels if lexicon.kind_of(name) == "person"]
    question = prompt("label_person" if label in people and people[1:] else "label")
    options: dict[str, tuple[str, ...]] = {
        lexicon.senses(label)[0]: () for label in ontology.labels
    }
    for label in ontology.labels:
        name, *others = ontology.words_for(label)
        options[name] += tuple(word for word in others if word not in options)
    return Probe(views, question, (*options, NONE_OF_THESE), synonyms=options)


def attribute_probe(views: tuple[View, ...], name: str, thing: str, values: Sequence[str]) -> Probe:
    question = lexicon.attribute(name).question.replace("{}", thing)
    return Probe(views, question, (*map(lexicon.plain, values), NONE_OF_THESE))


def relation_probe(
    views: tuple[View, ...], ends: Sequence[str], predicates: Iterable[str]
) -> Probe:
    question = prompt("relation", subject=ends[0], object=ends[1])
    phrases = dict.fromkeys(lexicon.predicate(name).phrase for name in predicates)
    return Probe(views, question, tuple(phrases), "each")


def check_for(memory: Memory, claim: Claim, views: tuple[View, ...]) -> Check:
    nouns = [noun(memory, entity) for entity in memory.subjects_of(claim)]
    if claim.type == "rel":
        names = sorted({claim.value, *rival_predicates(memory, claim)})
        values = {lexicon.predicate(name).phrase: name for name in (*names, claim.value)}
        return Check(claim, relation_probe(views, nouns, names), values)
    if claim.type == "attr":
        allowed = memory.allowed_values(claim)
        probe = attribute_probe(views, claim.name or "", nouns[0], allowed)
        values = {lexicon.plain(value): value for value in (*allowed, claim.value)}
        return Check(claim, probe, values)
    if claim.type == "exist":
        thing = lexicon.with_article(noun(memory, claim.about))
        probe = Probe(views, prompt("existence"), (thing,), "each")
        return Check(claim, probe, {thing: claim.value})
    ontology = memory.ontology
    values = {
        lexicon.senses(name)[0]: claim.value if same_thing(ontology, claim.value, name) else name
        for name in ontology.labels
    }
    return Check(claim, label_probe(ontology, views, claim.value), values)


def same_thing(ontology: Ontology, label: str, other: str) -> bool:
    """A user's "man" is not contradicted by the ontology's "person"."""
    return not set(ontology.words_for(label)).isdisjoint(ontology.words_for(other))


def rival_predicates(memory: Memory, claim: Claim) -> list[str]:
    """What excludes the claim first, then what else such a pair might be doing."""
    subject, object_ = map(memory.label_of, memory.subjects_of(claim))

    def unlikeliness(name: str) -> tuple[bool, bool, bool]:
        known = lexicon.predicate(name)
        offered = lexicon.is_one_of(object_, known.propose)
        return not known.plausible(subject, object_), not offered, not known.objects

    others = [
        name
        for name in memory.ontology.predicates
        if name != claim.value and not lexicon.predicate(name).direction
    ]
    rivals = [*memory.ontology.excluded_by(claim.value), *sorted(others, key=unlikeliness)]
    return list(dict.fromkeys(rivals))[:RIVAL_PREDICATES]


def favourite(answer: Answer, options: Mapping[str, str]) -> tuple[str, float]:
    """The value whose option scored best, and that score."""
    option = max(options, key=lambda option: answer.scores.get(option, 0))
    return options[option], answer.scores.get(option, 0)


def within_budget(checks: Iterable[Check], views_a_frame: int) -> list[Check]:
    """The first views of each frame. The view is what costs, so claims that share one are free."""
    spent: Counter[int] = Counter()
    granted: dict[View, bool] = {}
    kept = []
    for check in checks:
        view = check.probe.views[0]
        if view not in granted:
            spent[view.frame] += 1
            granted[view] = spent[view.frame] <= views_a_frame
        if granted[view]:
            kept.append(check)
    return kept


def most_doubtful_first(claims: Iterable[Claim]) -> list[Claim]:
    return sorted(claims, key=lambda claim: (claim.type == "attr", claim.belief))


def read_answer(role: str, check: Check, answer: Answer) -> Evidence:
    claim = check.claim
    frames = tuple(view.frame for view in check.probe.views)
    if answer.failure or not answer.scores:
        reason = f"the probe failed: {answer.failure}" if answer.failure else "cannot tell"
        return evidence(role, claim, None, reason, frames=frames, valid=not answer.failure)
    chances: dict[str, float] = {}
    for option in check.values.keys() & answer.scores.keys():
        value = check.values[option]
        chances[value] = min(chances.get(value, 0) + answer.scores[option], 1)
    support = chances.pop(claim.value, 0.0)
    ranked = sorted(chances.items(), key=lambda item: (-item[1], item[0]))[:KEPT_ALTERNATIVES]
    if claim.type == "rel":
        # How readily the model says yes differs from picture to picture; the rivals measure that.
        eagerness = max(fmean([*map(log_odds, chances.values())] or [0]), 0)
        support = float(expit(log_odds(support) - eagerness))
        ranked = [(value, float(expit(log_odds(p) - eagerness))) for value, p in ranked]
    elif claim.type != "exist":
        # "None of these" takes most of a small model's chance, and says little of the claim.
        listed = max(
            support + sum(chances.values()), answer.scores.get(NONE_OF_THESE, 0) / 20, 1e-9
        )
        support, ranked = support / listed, [(value, p / listed) for value, p in ranked]
    shown = sorted([(claim.value, support), *ranked[:2]], key=lambda item: -item[1])
    reason = ", ".join(
        f"{lexicon.spoken(value)} {chance:.0%}"
        for value, chance in shown
        if chance >= 0.05 or value == claim.value
    )
    if claim.type == "exist":
        reason = f"{check.probe.options[0]}: {support:.0%}"
    return evidence(role, claim, support, reason, dict(ranked), frames)


def evidence(
    role: str,
    claim: Claim,
    support: float | None,
    reason: str,
    alternatives: Mapping[str, float] | None = None,
    frames: tuple[int, ...] = (),
    source: Source = "model",
    valid: bool = True,
) -> Evidence:
    """The tuple (a, δ, s) of Eq. 6, from the chance that a source gives the claim."""
    verdict: Verdict = 0
    confidence = float(valid)
    if support is not None:
        lean = support - 0.5
        verdict = 0 if abs(lean) < DECISIVE / 2 else 1 if lean > 0 else -1
        confidence = 0.5 + abs(lean) if verdict else 1 - 2 * abs(lean)
    return Evidence(
        role=role,
        claim=claim.id,
        value=claim.value,
        round=claim.due,
        verdict=verdict,
        confidence=round(confidence, 4),
        support=None if support is None else round(support, 4),
        alternatives={v: round(p, 4) for v, p in (alternatives or {}).items() if p >= 0.001},
        reason=reason,
        frames=frames,
        source=source,
        valid=valid,
    )
