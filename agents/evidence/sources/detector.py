"""What the detector says of a box: a second witness, whose mistakes are not the model's."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....backends.asker import Asker
from ....backends.protocols import Detection
from ....contracts.authority import Verifier
from ....memory import lexicon
from ....memory.claims import Claim, Evidence, Source
from ....memory.geometry import Box, iou
from ....memory.ontology import Ontology
from ....memory.sampling import is_tracked
from ....memory.sightings import sightings
from ....memory.state import Memory
from ....video.looks import looks_between
from ...common.toolkit import Toolkit
from ...method import Method
from ..boxes.habits import spread
from ..boxes.verdicts import BETTER_PART
from ..boxes.watching import TASK, verdict_on
from ..probes import same_thing
from ..recording import evidence

SAME_PLACE = 0.5
KEYFRAMES_HEARD, LOOKS_HEARD = 4, 12
UNSEEN = 0.02
"""The chance given to what the detector does not report at all."""
INDEPENDENCE = 10
"""How much less doubt is left when the detector agrees with somebody else than with itself."""


class Seen(NamedTuple):
    """What a detector sees in an entity's box on one frame, the surest first."""

    detector: str
    frame: int
    found: list[Detection]
    share: tuple[int, int] | None = None
    """If it speaks of a whole track: on how many frames it found something, out of how many."""

    @property
    def score(self) -> float:
        return self.found[0].score if self.found else 0.0

    @property
    def reason(self) -> str:
        if not self.found:
            return "the detector sees nothing " + ("along the track" if self.share else "there")
        along = " on {} of {} frames".format(*self.share) if self.share else ""
        thing = lexicon.with_article(self.found[0].label)
        return f"the detector sees {thing}{along}: {self.score:.0%}"


def on_existence(role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> Evidence | None:
    if _has_spoken(memory, claim) or not (seen := _seen(memory, kit, claim)):
        return None
    return _evidence(role, claim, seen[0], seen[0].score or UNSEEN, seen[0].reason)


def on_label(role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> Evidence | None:
    return None if _has_spoken(memory, claim) else _opinion_of_label(role, memory, kit, claim)


def on_another_keyframe(
    role: Verifier, memory: Memory, kit: Toolkit, claim: Claim
) -> Evidence | None:
    """Its phantoms come and go; real objects stay."""
    if memory.header.imported or claim.prior is None or _has_spoken(memory, claim, "recheck"):
        return None
    if claim.prior >= (kit.method.settled_at or 1):
        return None
    label, meant_by = memory.claim_of("label", claim.about).value, memory.ontology.labels_meant_by
    for seen in _seen(memory, kit, claim)[1:]:
        if score := next((d.score for d in seen.found if label in meant_by(d.label)), None):
            reason = f"found again on another keyframe: {score:.0%}"
            return _evidence(role, claim, seen, score, reason, source="recheck")
    return None


def spares_look(role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> bool:
    """Whether that verifier's look at the claim's entity would be wasted."""
    if kit.method.fusion == "votes":
        return False
    if outweighs_model(memory, kit, claim) and role != "global_audit":
        return role != "local_grounding" or not _is_contested(memory, kit, claim)
    if role == "local_grounding":
        return _settles(memory, kit, claim)
    if verdict_on(memory, kit, claim.about):
        return _settles(memory, kit, claim)
    # An imported track may stray after the one frame that the detector saw.
    if role == "global_audit" or memory.header.imported:
        return False
    return not kit.is_firm(claim.prior) or _settles(memory, kit, claim)


def outweighs_model(memory: Memory, kit: Toolkit, claim: Claim) -> bool:
    """Whether the detector has watched the whole of its own track, beside a small vision model.

    Two or three more pictures cost that model as much as the whole track costs the detector.
    """
    small = kit.hosted is not kit.asker and kit.method.settled_at is not None
    own = claim.about in memory.entities and _watches_own_tracks(memory, kit)
    return small and own and bool(_seen(memory, kit, claim))


def _watches_own_tracks(memory: Memory, kit: Toolkit) -> bool:
    watches = bool(kit.asker and kit.asker.can_watch)
    return watches and is_tracked(memory.footage) and not memory.header.imported


def _is_contested(memory: Memory, kit: Toolkit, claim: Claim) -> bool:
    """By an earlier round, or by another name that the detector has for the same box."""
    said = _opinion_of_label("local_grounding", memory, kit, memory.claim_of("label", claim.about))
    if claim.due > 1 or said is None:
        return True
    return kit.is_firm(said.support) and any(map(kit.is_firm, said.alternatives.values()))


def _settles(memory: Memory, kit: Toolkit, claim: Claim) -> bool:
    """Whether the detector is sure enough of the entity, either way, for the first round."""
    method, imported = kit.method, memory.header.imported
    if claim.due > 1 or method.settled_at is None:
        return False
    said = _opinion_of_label("local_grounding", memory, kit, memory.claim_of("label", claim.about))
    if said is None or said.support is None:
        return False
    if not imported and not kit.is_firm(said.support):
        return True
    doubt = (1 - said.support) / (INDEPENDENCE if imported else 1)
    rivalled = max(said.alternatives.values(), default=0) >= said.support
    return 1 - doubt >= method.settled_at and not rivalled


def _opinion_of_label(
    role: Verifier, memory: Memory, kit: Toolkit, claim: Claim
) -> Evidence | None:
    if not (seen := _seen(memory, kit, claim)):
        return None
    chances = {
        value: found.score
        for found in reversed(seen[0].found)
        for value in _meanings(memory.ontology, found.label, claim.value)
    }
    # In its own graph, a label that the detector did not give was chosen over its word.
    if not chances or not (claim.value in chances or memory.header.imported or claim.rewrites):
        return None
    return _evidence(role, claim, seen[0], chances.pop(claim.value, 0.0), seen[0].reason, chances)


def _seen(memory: Memory, kit: Toolkit, claim: Claim) -> list[Seen]:
    """The surest frame first, and none where the detector is no witness to such an entity.

    The constructor's keyframes are paid for, and an entity's largest box may be its worst.
    """
    asker, witness = kit.asker, kit.witness
    if asker is None or witness is None:
        return []
    label = memory.claim_of("label", claim.about).value
    words = witness.labels or [lexicon.senses(name)[0] for name in memory.ontology.labels]
    # Shown a monkey, a detector that knows none says "bear", and is sure of it.
    if not any(label in _meanings(memory.ontology, word, label) for word in words):
        return []
    if verdict := verdict_on(memory, kit, claim.about):
        share = verdict.frames_found, verdict.frames_heard
        return [Seen(asker.detector.name, verdict.frame, verdict.found, share)] if share[1] else []
    if _watches_own_tracks(memory, kit):
        return _along_its_own_track(memory, kit.method, asker, claim.about, words)
    first, *others = sightings(memory, claim, most=KEYFRAMES_HEARD)
    free = [s for s in others if memory.footage.is_keyframe(s.frame)]
    frames = []
    for s in [first] if memory.header.imported else [first, *free]:
        if s.boxes:
            frames.append(_in_box(asker, s.frame, s.boxes[0], asker.detect(s.frame, words)))
    return sorted(frames, key=lambda seen: -seen.score)


def _along_its_own_track(
    memory: Memory, method: Method, asker: Asker, entity: str, words: Sequence[str]
) -> list[Seen]:
    """On looks that the constructor has paid for. The surest few are left out, as being luck."""
    boxes = memory.entities[entity].boxes
    looks = looks_between(memory.footage, method.look_rate(quick=True), *(boxes.extent or (0, -1)))
    frames = spread(np.intersect1d(looks, boxes.frames).tolist(), LOOKS_HEARD)
    seen = [
        _in_box(asker, frame, boxes[boxes.count_before(frame)].box, found)
        for frame, found in asker.watch(frames, words, TASK).items()
    ]
    seen.sort(key=lambda each: -each.score)
    return seen[sum(bool(each.found) for each in seen) * (100 - BETTER_PART) // 100 :]


def _in_box(asker: Asker, frame: int, box: Box, found: Sequence[Detection]) -> Seen:
    there = [detection for detection in found if iou(detection.box, box) >= SAME_PLACE]
    return Seen(asker.detector.name, frame, sorted(there, key=lambda detection: -detection.score))


def _meanings(ontology: Ontology, word: str, label: str) -> list[str]:
    """The labels that a detector's word stands for, with `label` for any that means the same."""
    meant = ontology.labels_meant_by(word)
    return [label if same_thing(ontology, label, other) else other for other in meant]


def _has_spoken(memory: Memory, claim: Claim, source: Source = "detector") -> bool:
    return any(item.source == source for item in memory.evidence_for(claim.id))


def _evidence(
    role: Verifier,
    claim: Claim,
    seen: Seen,
    support: float,
    reason: str,
    alternatives: dict[str, float] | None = None,
    source: Source = "detector",
) -> Evidence:
    frames = (seen.frame,)
    return evidence(role, claim, support, reason, alternatives, frames, source, seen.detector)
