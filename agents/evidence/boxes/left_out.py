"""Objects that have no track, of the kinds and sizes that the file labels."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from ..tracks.findings import AddTrack
from ..tracks.paths import Floats, Path, areas, ious, shared_areas
from .following import Footprint, clearest, through
from .gaps import stake_of, trail_from
from .habits import sides, spread
from .recognising import runs_of
from .scene import BEAT, NOBODY, SAME_PLACE, Moment, Scene
from .suspicions import Suspicion, damped, sighted

FIRM = 0.8
SMALLER = 0.6
"""How much smaller than the file's smallest object a suggested one may be."""
LOST = 10.0
"""Seconds."""
SLACK = 0.3
"""Boxes are grown by this share before they are linked: five frames a second is few."""


def left_out(scene: Scene, start: int, end: int) -> Iterator[Suspicion]:
    if not scene.witnesses.sights:
        return
    for label in scene.habits.smallest:
        if trails := _trails(scene, label, start, end):
            thorough = _thoroughness(scene, label)
            for trail in trails:
                yield from _suspicion(scene, label, _surest_part(scene, trail), thorough)


def _surest_part(scene: Scene, trail: list[Footprint]) -> list[Footprint]:
    """One "yes" cannot vouch for more. The rest is offered once this part has been accepted."""
    part = max(runs_of(scene, trail), key=lambda run: sum(f.score * (2 - f.cover) for f in run))
    # The few unseen steps at either end show no colours, and lead to no other object.
    first, after = trail.index(part[0]), trail.index(part[-1]) + 1
    before, beyond = (
        [] if any(f.score for f in end) else end for end in (trail[:first], trail[after:])
    )
    return [*before, *part, *beyond]


def _trails(scene: Scene, label: str, start: int, end: int) -> list[list[Footprint]]:
    """One for each object that has no track."""
    pieces = _pieces(scene, label, start, end) if scene.words_for(label) else []
    told: dict[int, list[Floats]] = defaultdict(list)
    trails = []
    for piece in sorted(pieces, key=len, reverse=True):
        known = sum(any(ious(box, f.box) > SAME_PLACE for box in told[f.frame]) for f in piece)
        if known <= len(piece) / 2:
            trails.append(_lengthened(scene, label, piece))
            for footprint in trails[-1]:
                told[footprint.frame].append(footprint.box)
    joined: list[list[Footprint]] = []
    for trail in sorted(trails, key=lambda trail: trail[0].frame):
        if earlier := next((e for e in joined if _resumes(scene, e, trail)), None):
            earlier += trail
        else:
            joined.append(trail)
    return joined


def _resumes(scene: Scene, earlier: list[Footprint], later: list[Footprint]) -> bool:
    """Whether an object that stays in one place was lost for a while."""
    lost, found = earlier[-1].frame, later[0].frame
    if not 0 < found - lost <= scene.frames_in(LOST) or found > scene.shot_of(lost)[1]:
        return False
    places = (np.median(through(trail).boxes, axis=0) for trail in (earlier, later))
    return bool(ious(*places) >= SAME_PLACE)


def _candidates(scene: Scene, moment: Moment, label: str) -> list[int]:
    """The firm detections of this label, of a size that the file cares about."""
    words, sight = scene.words_for(label), moment.sight
    large = sides(sight.boxes).max(axis=1) >= SMALLER * scene.habits.smallest[label]
    firm = np.flatnonzero(large & (sight.scores >= FIRM)).tolist()
    return [at for at in firm if sight.words[at] in words]


def _thoroughness(scene: Scene, label: str) -> float:
    """The share of them that have a track. On a shelf of books, a file may care for one."""
    owned: Counter[bool] = Counter()
    for moment in map(scene.at, spread(scene.witnesses.frames)):
        owned.update(moment.owners[at] != NOBODY for at in _candidates(scene, moment, label))
    return (owned[True] + 1) / (owned.total() + 2)


def _pieces(scene: Scene, label: str, start: int, end: int) -> list[list[Footprint]]:
    """The detections that are nobody's, linked from frame to frame."""
    from norfair import Detection, Tracker  # It takes a while to load.
    from norfair.distances import VectorizedDistance

    tracker = Tracker("iou", 0.7, hit_counter_max=2, initialization_delay=0)
    # Its own IoU logs a warning whenever its filter has shrunk a box to nothing.
    tracker.distance_function = VectorizedDistance(lambda a, b: 1 - ious(a[:, None], b[None]))
    pieces: dict[object, list[Footprint]] = defaultdict(list)
    for frame in scene.watched(start, end):
        moment, shot, detections = scene.at(frame), scene.shot_of(frame), []
        for at in _candidates(scene, moment, label):
            box, score = moment.sight.boxes[at], float(moment.sight.scores[at])
            if moment.owners[at] == NOBODY and not (ious(moment.boxes, box) >= SAME_PLACE).any():
                grown = box + SLACK * sides(box) * (-1, -1, 1, 1)
                footprint = Footprint(frame, box, score, cover=moment.cover(box, None))
                detections.append(Detection(grown.reshape(2, 2), data=footprint))
        for thing in tracker.update(detections):
            if thing.last_detection.data.frame == frame and shot[0] <= frame <= shot[1]:
                pieces[thing.id, shot].append(thing.last_detection.data)
    return [piece for piece in pieces.values() if len(piece) > 1]


def _lengthened(scene: Scene, label: str, piece: list[Footprint]) -> list[Footprint]:
    """Also where the object is faint, or hidden for a while."""
    path = through(piece, label)
    trail = list(piece)
    for tip, way in ((path.start, -1), (path.end, 1)):
        limit = scene.shot_of(tip)[way > 0]
        if way * (limit - tip) > 0:
            beyond = trail_from(scene, path, tip, way, limit)
            trail += [f for f in beyond[:-1] if f.seen] + beyond[-1:]
    return sorted(trail, key=lambda footprint: footprint.frame)


def _suspicion(
    scene: Scene, label: str, trail: list[Footprint], thorough: float
) -> Iterator[Suspicion]:
    first, last = scene.shot_of(trail[0].frame)
    beat = scene.frames_in(BEAT)
    start = first if trail[0].frame - first <= beat else trail[0].frame - beat // 2
    end = last if last - trail[-1].frame <= beat else trail[-1].frame + beat // 2
    frames = scene.labelled(start, end)
    if not len(frames):
        return
    path = through(trail)
    boxes = scene.clipped(path.boxes_at(frames))
    size = float(np.median(sides(path.boxes).max(axis=1)))
    at = int(np.abs(frames - clearest(scene, None, trail, [f.frame for f in trail])).argmin())
    found = [footprint for footprint in trail if footprint.score]
    signals = {
        "found": min(damped(sum(f.score**4 * (1 - f.cover) for f in found)), 2),
        "sure": float(np.mean(sorted(f.score for f in found)[-3:]) - 1) * 10,
        "moves_like_the_others": -float(_stands(path)) * (1 - _standing_share(scene, label)),
        "apart": -float(np.mean([_belongs(scene.at(f.frame), f.box) for f in found])),
        "large_enough": min(float(np.log(size / scene.habits.smallest[label])), 0.2),
        "thorough": float(np.log(thorough)),
    }
    yield Suspicion(
        "left_out",
        "left_out",
        signals,
        sighted(None, frames[at], boxes[at]),
        AddTrack(label, frames, boxes.round(1)),
        stake_of(scene, frames),
        f"the detector finds it on {len(found)} of the frames that it watched, and no track does",
    )


def _stands(path: Path) -> bool:
    low, high = np.percentile(path.boxes, (10, 90), axis=0)
    return bool(((high - low) < sides(high)).all()) and len(path.frames) >= 10


def _standing_share(scene: Scene, label: str) -> float:
    """A file of traffic may not care for parked cars, nor one of walkers for those who sit."""
    return float(np.mean([_stands(path) for path in scene.paths if path.label == label]))


def _belongs(moment: Moment, box: Floats) -> float:
    """How far a detection is a part of one given box, or a given box a part of it."""
    smaller = np.minimum(areas(moment.boxes), areas(box)).clip(1)
    return float((shared_areas(moment.boxes, box) / smaller).max(initial=0))
