"""Tracks that start late, end early, or have a hole."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from statistics import fmean

import numpy as np

from ..tracks.findings import SetBoxes
from ..tracks.paths import Floats, Ints, Path, areas, ious
from .following import RELIABLE, Footprint, clearest, follow, rigid, speed_at, through
from .habits import sides
from .recognising import recognised
from .scene import BEAT, HIDDEN, Scene, row_of
from .suspicions import Signals, Suspicion, damped, sighted

LONGEST_HOLE = 3.0
"""Seconds. Across a longer one, each side is extended as far as its object is seen."""
LONGEST_EXTENSION = 20.0
"""Seconds. A longer piece is added in several steps."""
BLIND = 0.9
"""Seconds for which an object that is not seen is taken to go on as it went."""
BOLD = 1.5
"""Seconds for which an extension may pass other tracks, or go on unseen."""
CROWDED = 0.3
FURTHER = 0.1
A_DOOR = 2
"""How many other tracks must start or end at a place for it to be one."""
TAKEN = 0.7
"""The IoU from which another track of the label is on the same object."""


def gaps(scene: Scene, path: Path, start: int, end: int) -> Iterator[Suspicion]:
    spans = scene.sampling.held_spans(path.frames)
    tips = [(path.start, -1, 0), (path.end, 1, scene.footage.frames - 1)]
    for (_, last), (first, _) in pairwise(spans):
        if last > end or first < start:
            continue
        brief = first - last <= scene.frames_in(LONGEST_HOLE)
        if brief and scene.shot_of(last) == scene.shot_of(first):
            yield from _hole(scene, path, last, first)
        else:
            tips += [(last, 1, first - 1), (first, -1, last + 1)]
    for tip, way, limit in tips:
        if start <= tip <= end:
            furthest = tip + way * scene.frames_in(LONGEST_EXTENSION)
            nearest = min(limit, scene.shot_of(tip)[way > 0], furthest, key=lambda f: way * f)
            if way * (nearest - tip) > 1:
                yield from _extension(scene, path, tip, way, nearest)


def _taken(scene: Scene, path: Path, seen: Footprint) -> bool:
    moment = scene.at(seen.frame)
    alike = [other is not path and other.label == path.label for other in moment.paths]
    return bool((ious(moment.boxes[alike], seen.box) >= TAKEN).any())


def stake_of(scene: Scene, frames: Ints) -> float:
    """The chance speaks of one frame, so added boxes past the first second count less."""
    near = int((frames < frames[0] + scene.frames_in(1)).sum())
    return near + FURTHER * (len(frames) - near)


def _addition(
    scene: Scene,
    check: str,
    path: Path,
    frames: Ints,
    boxes: Floats,
    shown: int,
    signals: Signals,
    reason: str,
) -> Suspicion:
    at = int(np.abs(frames - shown).argmin())
    repair = SetBoxes(path.id, frames, boxes.round(1))
    seen = sighted(path.id, frames[at], boxes[at])
    return Suspicion(
        check, scene.table(check), signals, seen, repair, stake_of(scene, frames), reason
    )


def _hole(scene: Scene, path: Path, last: int, first: int) -> Iterator[Suspicion]:
    frames, row = scene.labelled(last + 1, first - 1), row_of(path, last)
    if not len(frames):
        return
    rims = [Footprint(last, path.boxes[row]), Footprint(first, path.boxes[row + 1])]
    watched = scene.watched(last + 1, first - 1)
    seen = _seen_in_hole(scene, path, row, list(watched))
    filled = through([*rims, *seen.values()])
    inside = []
    for frame in watched or [int(frames[len(frames) // 2])]:
        box = filled.boxes_at(np.array(frame))
        inside.append(
            seen.get(frame) or Footprint(frame, box, cover=scene.at(frame).cover(box, path))
        )
    if np.mean([_taken(scene, path, footprint) for footprint in inside]) > 0.5:
        return
    cover = float(np.mean([footprint.cover for footprint in inside]))
    unseen = 1 - len(seen) / len(inside)
    # True tracks to fit on have no holes, so the last three are scaled to count with a weight of 1.
    signals = {
        "seen": damped(sum(footprint.score or footprint.likeness for footprint in inside)),
        "not_missed": -2 * damped((len(watched) - len(seen)) * (1 - cover)),
        "in_picture": -4 * unseen * all(scene.at_edge(rim.box) for rim in rims),
        "not_dropped_when_hidden": -5 * unseen * cover * (not scene.keeps_hidden),
    }
    reason = "the track has a hole" + (", in which its object is still seen" if seen else "")
    shown = clearest(scene, path, inside, (last, first))
    yield _addition(scene, "hole", path, frames, filled.boxes_at(frames), shown, signals, reason)


def _seen_in_hole(scene: Scene, path: Path, row: int, watched: list[int]) -> dict[int, Footprint]:
    """Near the straight way across, or where the trails from both sides meet on a detection."""
    known = scene.acquaintance(path)
    ahead = {f.frame: f for f in follow(scene, path, known, row, watched)}
    behind = {f.frame: f for f in follow(scene, path, known, row + 1, watched[::-1])}
    seen = {}
    for frame in watched:
        both = [trail[frame] for trail in (ahead, behind) if frame in trail and trail[frame].seen]
        met = len(both) == 2 and ious(both[0].box, both[1].box) >= 0.5
        straight = path.boxes_at(np.array(frame))
        near = [f for f in both if met or (f.score and ious(f.box, straight) >= 0.5)]
        if near:
            seen[frame] = max(near, key=lambda f: (bool(f.score), float(ious(f.box, straight))))
    return seen


def trail_from(scene: Scene, path: Path, tip: int, way: int, limit: int) -> list[Footprint]:
    """Beyond one end of a track, at most as far as `limit`."""
    watched = scene.watched(tip + 1, limit) if way > 0 else scene.watched(limit, tip - 1)[::-1]
    trail = follow(scene, path, scene.acquaintance(path), row_of(path, tip), watched)
    return _believed(scene, path, _until_taken(scene, path, list(trail)), tip)


def _until_taken(scene: Scene, path: Path, trail: list[Footprint]) -> list[Footprint]:
    """Where the pixels lead onto another track's box, the object has that track, or hides."""
    for count, footprint in enumerate(trail):
        if footprint.likeness and _taken(scene, path, footprint):
            return trail[:count]
    return trail


def _believed(scene: Scene, path: Path, trail: list[Footprint], tip: int) -> list[Footprint]:
    """As far as the object is seen, and a little further where it cannot just have gone."""
    followed = scene.acquaintance(path).followed
    sure = [n for n, f in enumerate(trail, 1) if f.score or (f.likeness and not followed)]
    count = sure[-1] if sure else 0
    since = trail[count - 1].frame if count else tip

    def goes_on(f: Footprint) -> bool:
        soon = abs(f.frame - since) <= scene.frames_in(BLIND)
        hidden = f.cover >= HIDDEN
        unseen = scene.keeps_hidden if hidden else not count and not scene.at_edge(f.box)
        return soon and (f.seen or unseen)

    return [*trail[:count], *takewhile(goes_on, trail[count:])]


def _while_sure(scene: Scene, path: Path, trail: list[Footprint], tip: int) -> list[Footprint]:
    """A long trail through a crowd ends up on somebody else, which one "yes" does not show."""

    def alone(f: Footprint) -> bool:
        return f.seen and ious(scene.at(f.frame).others(path), f.box).max(initial=0) < CROWDED

    bold = [f for f in trail if abs(f.frame - tip) <= scene.frames_in(BOLD)]
    further = list(takewhile(alone, trail[len(bold) :]))
    if not (bold and further):
        return bold
    sure = recognised(scene, bold[0], [*bold[1:], *further])
    return trail[: max(len(sure) + 1, len(bold))]


def _extension(scene: Scene, path: Path, tip: int, way: int, limit: int) -> Iterator[Suspicion]:
    if scene.acquaintance(path).absent:
        return
    if not (trail := _while_sure(scene, path, trail_from(scene, path, tip, way, limit), tip)):
        return
    row, beat, reach = row_of(path, tip), scene.frames_in(BEAT), trail[-1].frame
    knots = [Footprint(tip, path.boxes[row]), *(f for f in trail[:-1] if f.seen), trail[-1]]
    # The object leaves somewhere between the last frame that shows it and the next watched one.
    stop = limit if way * (limit - reach) <= beat else reach + way * (beat // 2)
    if stop != reach:
        speed = rigid(knots[-1].box - knots[-2].box) / (reach - knots[-2].frame)
        knots.append(Footprint(stop, knots[-1].box + speed * (stop - reach)))
    frames = scene.labelled(*sorted((tip + way, stop)))
    boxes = scene.clipped(through(knots).boxes_at(frames))
    shows = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= 1
    if shows.sum() < 2:
        return
    close = [f for f in trail if abs(f.frame - tip) <= scene.frames_in(1)] or trail[:1]
    signals = _tip_signals(scene, path, row, way) | _trail_signals(scene, path, row, way, close)
    reason = f"the track {'ends' if way > 0 else 'starts'} "
    if any(footprint.seen for footprint in trail):
        reason += f"although its object is seen {'after' if way > 0 else 'before'} that"
    else:
        reason += "where its object may only be hidden"
    shown = clearest(scene, path, close, (tip,))
    found = _addition(scene, "extend", path, frames[shows], boxes[shows], shown, signals, reason)
    box = path.boxes[row]
    yield replace(found, stranded=not scene.at_edge(box) and scene.tips_near(box, path) < A_DOOR)


def _tip_signals(scene: Scene, path: Path, row: int, way: int) -> Signals:
    """An object that leaves is at the picture's edge, or at a door, and its box shrinks."""
    box, tip, second = path.boxes[row], int(path.frames[row]), scene.frames_in(1)
    lately = path.since(tip - second).before(tip + second + 1).boxes
    ahead = box + speed_at(path, row, way, scene.frames_in(BEAT)) * way * scene.frames_in(0.3)
    size = float(sides(box)[:2].prod())
    if not scene.at_edge(box):
        others = scene.tips_near(box, path)
        return {"in_picture": 1.0, "alone_there": float(not others), "no_door": -damped(others)}
    return {
        "whole": float(np.log(np.clip(size / areas(lately).max().clip(1), 0.1, 1))),
        "not_shrinking": float(np.log(np.clip(sides(ahead)[:2].prod() / size, 0.1, 1))),
    }


def _trail_signals(scene: Scene, path: Path, row: int, way: int, close: list[Footprint]) -> Signals:
    alike, first, found = 0.0, close[0], scene.acquaintance(path).found
    if scene.motion and (before := scene.watched_beside(first.frame, -way)) is not None:
        own = path.boxes_at(np.array(before))
        alike = fmean(scene.motion.likeness(own, before, f.box, f.frame) for f in close[:3])
    # Where the detector knows the object and finds none, what looks the same may be a doorway.
    vanished = found >= RELIABLE and not any(f.score for f in close)
    same = -float(np.log(1.05 - max(alike, 0)))
    return {
        "found": damped(sum(f.score for f in close)),
        "not_missed": -damped(found * sum((1 - f.score) * (1 - f.cover) for f in close[:3])),
        "looks_the_same" + "_but_vanished" * vanished: same,
        "no_other_track": -float(np.mean([_taken(scene, path, f) for f in close])),
    }
