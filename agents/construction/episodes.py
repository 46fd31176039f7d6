"""The relations that a stretch of tracks shows, and which of them are worth keeping."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, count

import numpy as np

from ...memory import lexicon
from ...memory.ontology import Ontology
from ...memory.state import Memory
from ..evidence.pairs.cues import RULES, Rule, acting, rule_of, shown
from ..evidence.pairs.pair import Pair
from ..evidence.pairs.stage import Mask, Stage, Thing, runs

LONG = 4.0
"""Seconds from which a state is as worth telling as it gets."""
REPEATED = 0.85
"""What a relation is still worth for each one before it that says the same of the same labels."""
PLACES = 0.5
"""The most of a budget that goes to where things are, and not to what they do."""


@dataclass(frozen=True)
class Episode:
    pair: Pair
    predicate: str
    start: int
    end: int
    rule: Rule

    @property
    def known(self) -> lexicon.Predicate:
        return lexicon.predicate(self.predicate)


def fresh_ids(memory: Memory) -> Iterator[str]:
    ids = (f"r{number}" for number in count(len(memory.relations) + 1))
    return (key for key in ids if key not in memory.relations)


def near_pairs(stage: Stage) -> Iterator[Pair]:
    """Each once, with the lesser thing first, as in "the ball is next to the child"."""
    for one, other in combinations(sorted(stage.things.values(), key=_weight), 2):
        pair = Pair(one, other)
        if pair.both.any() and (pair.apart < np.maximum(one.length, other.length))[pair.both].any():
            yield pair


def _weight(thing: Thing) -> tuple[bool, float]:
    return thing.is_a("creature"), float(np.median(thing.size[thing.present]))


def episodes_of(pair: Pair, predicate: str, mask: Mask, rule: Rule) -> list[Episode]:
    """None goes on across a cut."""
    stage, found = pair.stage, []
    for start, end in runs(mask):
        firsts = [start, *(start + 1 + np.flatnonzero(stage.cuts[start + 1 : end + 1])).tolist()]
        for first, after in zip(firsts, [*firsts[1:], end + 1], strict=True):
            found.append(
                Episode(pair, predicate, stage.first + first, stage.first + after - 1, rule)
            )
    return found


def from_tracks(pair: Pair, ontology: Ontology) -> list[Episode]:
    """What is said one way round, or in one word, is not said again in another."""
    found: list[Episode] = []
    said: set[tuple[str, str]] = set()
    for ends in (pair, pair.reversed):
        for name, cue in _with_cues(ontology.predicates):
            known = lexicon.predicate(name)
            doer = acting(ends, known).subject.id
            if (doer, cue) in said or not _fits(ends, known) or _put_otherwise(known, ontology):
                continue
            if episodes := episodes_of(ends, name, shown(ends, known), RULES[cue]):
                found += episodes
                other = acting(ends, known).object.id
                back = lexicon.predicate(known.converse).cue if known.converse else None
                twice = cue if known.mutual else back
                said |= {(doer, cue), *([(other, twice)] if twice else [])}
    return [episode for episode in found if not any(_covers(e, episode) for e in found)]


@lru_cache(4)
def _with_cues(predicates: tuple[str, ...]) -> list[tuple[str, lexicon.Cue]]:
    known = {name: lexicon.predicate(name) for name in predicates}
    return [(name, each.cue) for name, each in known.items() if each.cue and rule_of(each)]


def _fits(pair: Pair, known: lexicon.Predicate) -> bool:
    """A thing at someone's head is eaten, drunk from or talked on: only its label tells which."""
    ends = pair.subject, pair.object
    strange = known.during and any(end.is_unknown for end in ends)
    return not strange and known.plausible(*(end.label for end in ends))


def _put_otherwise(known: lexicon.Predicate, ontology: Ontology) -> bool:
    """Left and right change with the camera, and a rider is above a bicycle."""
    better = {"left": "beside", "right": "beside", "below": "above"}.get(known.cue or "")
    return any(cue == better for _, cue in _with_cues(ontology.predicates))


def _covers(closer: Episode, wider: Episode) -> bool:
    """Who rides a thing is on it, which need not be said."""
    return (
        closer.pair == wider.pair
        and wider.known.key in closer.known.implies
        and closer.rule.interest > wider.rule.interest
        and closer.end - closer.start >= 0.8 * (wider.end - wider.start)
        and max(closer.start, wider.start) <= min(closer.end, wider.end)
    )


def worth(episode: Episode, scores: Mapping[str, float]) -> float:
    """`scores` are the chances that the entities are there at all."""
    pair, rule, footage = episode.pair, episode.rule, episode.pair.stage.footage
    value = rule.chance * rule.interest
    for end in (pair.subject, pair.object):
        value *= scores.get(end.id, 1.0)
    if rule.sort != "moment":
        value *= 0.5 + 0.5 * min((episode.end - episode.start + 1) / footage.rate / LONG, 1)
    # What goes on far away is background.
    at = (episode.start + episode.end) // 2 - pair.stage.first
    largest = max(pair.subject.length[at], pair.object.length[at]) / footage.height
    return value * min(0.4 + 2 * float(largest), 1)


def best(episodes: Iterable[Episode], scores: Mapping[str, float], budget: int) -> list[Episode]:
    """The most telling first."""
    told: Counter[tuple[str, str, str]] = Counter()
    ranked = []
    for value, episode in sorted(((worth(e, scores), e) for e in episodes), key=lambda x: -x[0]):
        labels = episode.pair.subject.label, episode.predicate, episode.pair.object.label
        ranked.append((value * REPEATED ** told[labels], episode))
        told[labels] += 1
    in_order = [episode for _, episode in sorted(ranked, key=lambda item: -item[0])]
    surplus = set([e for e in in_order if e.rule.sort == "place"][round(PLACES * budget) :])
    return [episode for episode in in_order if episode not in surplus][:budget]
