"""How likely a relation is to hold on each frame, and to start or end there.

Files differ in what they mean by a word and in where they put an end. So the chances begin at what
holds anywhere, and move towards what the file's other relations do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy
from numpy.typing import NDArray
from scipy.special import logit

from ....memory import lexicon
from ....memory.scene import Link
from ..pairs.cues import rule_of, shown
from ..pairs.pair import Pair
from ..pairs.stage import Floats, Mask, Stage, runs

ABSENT, APART, SILENT, SHOWN, TAKEN = range(5)
"""What a frame says: one end has no box; contact is needed and there is none; no cue is found; the
cue is found; another relation of the pair says the same, or excludes it."""
USUAL = np.array([0.03, 0.05, 0.5, 0.8, 0.1])
"""The chance that the relation holds on such a frame."""
MOST = np.array([0.9, 0.9, 0.75, 0.9, 0.9])
"""Of what a file can teach. That both are in view is never strong evidence."""
SILENT_CUE = 0.2
"""The same where a cue that does not depend on the point of view finds nothing."""
PRESUMED = 4.0
"""Seconds of the file's own relations that count as much as the usual chances."""
SHORTEST_LOOK = 0.3
"""Seconds."""
SPARSE_LOOK = 0.4, 1.0
"""The least and the most that one labelled frame of a sparse file counts for."""
ON_A_LANDMARK = 0.3
"""The usual share of ends that lie where a track, or another relation of the pair, has one."""

States = NDArray[np.int64]


@dataclass(frozen=True)
class Said:
    link: Link
    predicate: str

    @property
    def known(self) -> lexicon.Predicate:
        return lexicon.predicate(self.predicate)

    @property
    def fact(self) -> tuple[str, str, str]:
        """In any word form. A converse is another fact, since data sets label both ways round."""
        ends = (self.link.subject, self.link.object)[:: -1 if self.known.reversed else 1]
        return ends[0], self.known.key, ends[1]

    @property
    def ends(self) -> frozenset[str]:
        return frozenset((self.link.subject, self.link.object))


class Habits:
    """Of the standing relations on one stage."""

    def __init__(self, stage: Stage, relations: Sequence[Said]) -> None:
        self.stage = stage
        self.relations = [said for said in relations if said.ends <= stage.things.keys()]
        self._of_pair: dict[frozenset[str], list[Said]] = {}
        for said in self.relations:
            self._of_pair.setdefault(said.ends, []).append(said)
        self._states: dict[tuple[str, str, str], States] = {}

    def pair(self, said: Said) -> Pair:
        return Pair(self.stage.things[said.link.subject], self.stage.things[said.link.object])

    def beside(self, said: Said) -> list[Said]:
        """The pair's other relations."""
        return [other for other in self._of_pair[said.ends] if other.link.id != said.link.id]

    def covered_by(self, relations: Sequence[Said]) -> Mask:
        return self.stage.mask_of((said.link.start, said.link.end) for said in relations)

    @cached_property
    def labelled(self) -> Mask:
        """The frames that the file speaks for: in a sparse one, those on which it has any box."""
        drawn = np.any([thing.given for thing in self.stage.things.values()], axis=0)
        sampling = self.stage.footage.sampling
        return np.asarray(drawn | (sampling is not None and sampling.step == 1))

    @cached_property
    def _nearest_labelled(self) -> States:
        found = scipy.ndimage.distance_transform_edt(
            ~self.labelled, return_distances=False, return_indices=True
        )
        return np.asarray(found[0])

    @cached_property
    def _stands_for(self) -> States:
        """For a labelled frame, how many frames it is the nearest to."""
        return np.bincount(self._nearest_labelled, minlength=len(self.labelled))

    def states(self, said: Said) -> States:
        if said.fact not in self._states:
            pair, known = self.pair(said), said.known
            states = np.where(shown(pair, known) & bool(rule_of(known)), SHOWN, SILENT)
            states[~pair.touching & known.contact] = APART
            states[~(pair.subject.given & pair.object.given)] = ABSENT
            self._states[said.fact] = states[self._nearest_labelled]
        return self._states[said.fact]

    @cached_property
    def _counts(self) -> dict[str, dict[tuple[str, str, str], Floats]]:
        """By predicate and fact: the frames of each state on which it is said to hold, and all."""
        counts: dict[str, dict[tuple[str, str, str], Floats]] = {}
        for said in self.relations:
            if said.fact not in (own := counts.setdefault(said.known.key, {})):
                same = [other for other in self._of_pair[said.ends] if other.fact == said.fact]
                states, holds = self.states(said), self.covered_by(same)
                weights = self._stands_for.clip(0, self.stage.count(1.0))
                own[said.fact] = np.array(
                    [np.bincount(states, each * weights, len(USUAL)) for each in (holds, 1)]
                )
        return counts

    def odds(self, said: Said, excluded: Sequence[str]) -> Floats:
        """What each frame adds to the log-odds of a span. Its own pair has no say in them."""
        usual, rule = USUAL.copy(), rule_of(said.known)
        # A cue that is found nowhere cannot tell one frame from another.
        if rule and rule.sort != "place" and (self.states(said) == SHOWN).any():
            usual[SILENT] = SILENT_CUE
        if not said.known.cue:
            usual[SHOWN] = USUAL[SILENT]
        others = [
            c for fact, c in self._counts[said.known.key].items() if {*fact[::2]} != said.ends
        ]
        holds, frames = sum(others, np.zeros((2, len(USUAL)))) / self.stage.count(PRESUMED)
        chances = ((holds + usual) / (frames + 1)).clip(USUAL[ABSENT], MOST)
        rivals = [
            other
            for other in self.beside(said)
            if other.fact == said.fact
            or (other.predicate in excluded and other.link.subject == said.link.subject)
        ]
        own = chances[self.states(said)]
        own = np.where(self.covered_by(rivals), own.clip(0, USUAL[TAKEN]), own)
        return np.asarray(logit(own) * self._looks(said))

    def _looks(self, said: Said) -> Floats:
        """What each frame counts for. A cue that errs goes on erring, so a span that is four times
        as long holds only twice the independent looks. A frame that nobody labelled holds none."""
        shortest = self.stage.count(SHORTEST_LOOK)
        look = np.sqrt(max(said.link.end - said.link.start, shortest) * shortest)
        if self.labelled.all():
            return np.full(len(self.labelled), 1 / look)
        return np.where(self.labelled, (self._stands_for / look).clip(*SPARSE_LOOK), 0.0)

    def landmarks(self, said: Said) -> Mask:
        """Where a track or another relation of the pair starts or ends, and the frames beside."""
        pair = self.pair(said)
        spans = [
            *((s.link.start, s.link.end) for s in self.beside(said)),
            *(
                (self.stage.first + start, self.stage.first + end)
                for start, end in runs(
                    (pair.subject.given & pair.object.given)[self._nearest_labelled]
                )
            ),
        ]
        marks = self.stage.mask_of((frame, frame) for span in spans for frame in span)
        at = np.unique(self._nearest_labelled[marks])
        places = np.flatnonzero(self.labelled)
        near = (np.searchsorted(places, at)[:, None] + (-1, 0, 1)).clip(0, len(places) - 1)
        marks[places[near]] = True
        return marks & self.labelled

    @cached_property
    def _shares_of_ends(self) -> Floats:
        """On a landmark, on another labelled frame, and anywhere else."""
        counts = 4 * np.array([ON_A_LANDMARK, (1 - ON_A_LANDMARK) / 2, (1 - ON_A_LANDMARK) / 2])
        for said in self.relations:
            marks = self.landmarks(said)
            for at in (said.link.start - self.stage.first, said.link.end - self.stage.first):
                if 0 <= at < len(marks):
                    counts[0 if marks[at] else 1 if self.labelled[at] else 2] += 1
        return np.asarray(counts / counts.sum())

    def end_chances(self, said: Said) -> Floats:
        """For each frame, the chance that an end of such a relation is put there."""
        places = self.landmarks(said), self.labelled, np.ones_like(self.labelled)
        parts = zip(self._shares_of_ends, places, strict=True)
        return np.asarray(sum(share * mask / max(mask.sum(), 1) for share, mask in parts))
