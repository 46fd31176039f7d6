"""What the vision model adds to the tracks: which predicate it is, and where a pose ends."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np
from scipy.special import expit

from ...backends.asker import Asker
from ...backends.protocols import Probe
from ...memory import lexicon
from ...memory.geometry import rounded
from ...memory.ontology import Ontology
from ...video.pictures import View
from ..evidence.pairs import handling, placement, support
from ..evidence.pairs.cues import RULES, shown
from ..evidence.pairs.pair import Pair
from ..evidence.probes import relation_probe
from ..fusion.signals import log_odds
from .episodes import Episode, episodes_of
from .interactions import LIKELY_INTERACTION

FEWEST_OPTIONS = 5
"""With fewer, a model's readiness to say yes cannot be told from what it sees."""
MOST_CHOSEN = 2
CLEAR_NO = 0.25
CLOSE_ENOUGH = 1.0
"""Seconds of doubt about an end that are not worth a probe."""
CHOSEN = RULES["contact"]._replace(chance=0.65, interest=1.0)


def encounters(pair: Pair, ontology: Ontology, hosted: bool) -> list[Episode]:
    """Where someone is at a thing, and the tracks leave open what they do. Not yet named."""
    if not (pair.subject.is_a("creature") or pair.subject.is_unknown):
        return []
    if not _options(pair, ontology, hosted):
        return []
    busy = handling.held(pair) | support.supported(pair)
    near = pair.touching | placement.beside(pair) if hosted else placement.contact(pair)
    lasting = pair.stage.steady(near & ~busy, 1.0, across=1.0) & ~busy
    return episodes_of(pair, "", busy, CHOSEN) + episodes_of(pair, "", lasting, RULES["contact"])


def _options(pair: Pair, ontology: Ontology, hosted: bool) -> list[str]:
    """A small model gets only what one picture of such a thing can show, and the user's own."""

    def is_open(name: str) -> bool:
        known = lexicon.predicate(name)
        if known.empty or known.reversed or (known.cue and known.cue != "contact"):
            return False
        if not known.plausible(pair.subject.label, pair.object.label):
            return False
        return hosted or pair.object.is_a(*known.propose) or not lexicon.is_predicate(name)

    return [name for name in ontology.predicates if is_open(name)]


def _samples(episode: Episode) -> Sequence[int]:
    return episode.pair.stage.footage.samples_between(episode.start, episode.end)


def _probe(pair: Pair, frames: Sequence[int], predicates: Sequence[str]) -> Probe:
    ends = pair.subject, pair.object
    views = tuple(
        View(frame, tuple(rounded(end.sides[:, frame - pair.stage.first]) for end in ends))
        for frame in frames
    )
    return relation_probe(views, [lexicon.spoken(end.label) for end in ends], predicates)


def named(
    asker: Asker, ontology: Ontology, episodes: Sequence[Episode], hosted: bool
) -> list[Episode]:
    """A predicate is chosen if it stands out among the others, on several frames at once."""
    asked = {}
    for episode in episodes:
        part = slice(*(frame - episode.pair.stage.first for frame in (episode.start, episode.end)))
        options = [
            name
            for name in _options(episode.pair, ontology, hosted)
            if not (known := lexicon.predicate(name)).during
            or shown(episode.pair, known)[part].any()
        ]
        if options and (samples := _samples(episode)):
            shares = (0.15, 0.5, 0.85) if hosted else (0.25, 0.75)
            frames = sorted({samples[int(share * len(samples))] for share in shares})
            controls = [n for n in ontology.predicates if lexicon.predicate(n).objects]
            names = list(dict.fromkeys([*options, *controls]))[: max(len(options), FEWEST_OPTIONS)]
            asked[episode] = options, _probe(episode.pair, frames, names)
    answers = asker.ask([probe for _, probe in asked.values()], "Looking for interactions")
    chosen = []
    for episode, (options, probe) in asked.items():
        if not (scores := answers[probe].scores):
            continue
        eagerness = max(median(map(log_odds, scores.values())), 0) * (len(scores) > 2)
        chances = {
            name: expit(log_odds(scores.get(lexicon.predicate(name).phrase, 0)) - eagerness)
            for name in options
        }
        chosen += [
            replace(episode, predicate=name, rule=CHOSEN)
            for name in sorted(options, key=lambda name: -chances[name])[:MOST_CHOSEN]
            if chances[name] >= LIKELY_INTERACTION
        ]
    return chosen


def timed(asker: Asker, episodes: Sequence[Episode], probes_each: int) -> list[Episode]:
    """Who gets off and pushes a bicycle stays with it. The model finds such an end by bisection."""
    footage = asker.copy.footage

    def holds(frames: Sequence[tuple[Episode, int]]) -> dict[tuple[Episode, int], bool]:
        probes = {(e, frame): _probe(e.pair, [frame], [e.predicate]) for e, frame in frames}
        answers = asker.ask(list(probes.values()), "Timing interactions")
        scores = {key: answers[probe].scores.values() for key, probe in probes.items()}
        return {key: max(values, default=1) > CLEAR_NO for key, values in scores.items()}

    def is_long(frames: Sequence[int]) -> bool:
        return len(frames) > 2 and abs(frames[-1] - frames[0]) / footage.rate > CLOSE_ENOUGH

    ways = {e: _inner(_samples(e)) for e in episodes if probes_each and is_long(_samples(e))}
    seen = holds([(episode, way[at]) for episode, way in ways.items() for at in (0, -1)])
    # For each, the frames from one on which it holds to one on which it does not.
    doubts = {
        e: way if seen[e, way[0]] else way[::-1]
        for e, way in ways.items()
        if seen[e, way[0]] != seen[e, way[-1]]
    }
    for _ in range(probes_each):
        middles = [(e, way[len(way) // 2]) for e, way in doubts.items() if is_long(way)]
        for (episode, _), still in holds(middles).items():
            way, middle = doubts[episode], len(doubts[episode]) // 2
            doubts[episode] = way[middle:] if still else way[: middle + 1]

    def cut(episode: Episode, way: Sequence[int]) -> Episode:
        edge = int(np.mean([way[0], way[-1]]))
        return replace(episode, end=edge) if way[0] < way[-1] else replace(episode, start=edge)

    return [cut(episode, doubts[episode]) if episode in doubts else episode for episode in episodes]


def _inner(frames: Sequence[int]) -> Sequence[int]:
    """Without the very ends, where someone is still getting on or off."""
    margin = len(frames) // 20
    return frames[margin : len(frames) - margin]
