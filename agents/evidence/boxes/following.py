"""Following one object away from a box that is trusted, through the watched frames."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..tracks.paths import Floats, Path, areas, ious
from .scene import HIDDEN, Acquaintance, Scene

NEAR_ENOUGH = 0.35
"""The least IoU of a detection with the place where the object is expected."""
SURELY_IT = 0.6
"""The same, for an object that the detector seldom finds."""
STILL_ALIKE, ALIKE_THOUGH_COVERED = 0.6, 0.8
WAIT_HIDDEN, WAIT_IN_VIEW = 2.5, 0.7
"""Seconds for which an object is awaited that is not seen."""
RELIABLE = 0.7
"""The share of a track's boxes from which the detector is expected to find its object."""
GROWN = 1.4
LATELY = 0.4
"""Seconds over which a speed is taken."""


@dataclass(frozen=True, eq=False)
class Footprint:
    frame: int
    box: Floats
    score: float = 0.0
    """The detector's, if it found the object."""
    likeness: float = 0.0
    """To the footprint before, if the pixels showed the way."""
    cover: float = 0.0

    @property
    def seen(self) -> bool:
        return bool(self.score or self.likeness)


def through(footprints: Sequence[Footprint], label: str = "") -> Path:
    ordered = sorted(footprints, key=lambda footprint: footprint.frame)
    return Path("", label, np.array([f.frame for f in ordered]), np.array([f.box for f in ordered]))


def clearest(
    scene: Scene, path: Path | None, footprints: Sequence[Footprint], trusted: Sequence[int]
) -> int:
    """The frame to show: the object is seen, by itself, and not long from a `trusted` frame."""

    def clarity(seen: Footprint) -> float:
        crowding = ious(scene.at(seen.frame).others(path), seen.box).max(initial=0)
        away = min(abs(seen.frame - frame) for frame in trusted) / scene.frames_in(1)
        return float(seen.score + seen.likeness / 2 - seen.cover / 3 - crowding - away)

    return max(footprints, key=clarity).frame


def speed_at(path: Path, row: int, way: int, frames: int) -> Floats:
    """Of each corner, for one frame forwards, over the `frames` that lead up to a box."""
    earlier = min(max(int(path.frames[row]) - way * frames, path.start), path.end)
    elapsed = int(path.frames[row]) - earlier
    moved = path.boxes[row] - path.boxes_at(np.array(earlier))
    return np.asarray(moved / elapsed) if elapsed else np.zeros(4)


def rigid(speed: Floats) -> Floats:
    """A change of size is mostly noise, and does not go on."""
    return np.tile((speed[:2] + speed[2:]) / 2, 2)


def follow(
    scene: Scene, path: Path, known: Acquaintance, row: int, frames: Sequence[int]
) -> Iterator[Footprint]:
    """From one of the track's boxes along watched `frames`, which may run backwards."""
    if not frames:
        return
    last = last_seen = Footprint(int(path.frames[row]), path.boxes[row])
    way, lately = 1 if frames[0] > last.frame else -1, scene.frames_in(LATELY)
    speed = rigid(speed_at(path, row, way, lately))
    # The pixels are known only on watched frames, so the flow sets out from the one before.
    before = scene.watched_beside(frames[0], -way)
    origin = None if before is None else Footprint(before, path.boxes_at(np.array(before)))
    confirmed, smallest = last.frame, np.inf
    whole = float(areas(path.boxes[max(row - 2 * lately, 0) : row + 2 * lately + 1]).max())
    for frame in frames:
        last = _next(scene, path, known, origin, last.box + speed * (frame - last.frame), frame)
        area = float(areas(scene.clipped(last.box)))
        # What grows again where the object was on its way out is the next one coming in.
        if area < max(float(areas(last.box)) / 4, 9) or area > GROWN * smallest:
            return
        if last.seen:
            waited = frame - last_seen.frame
            latest = rigid(last.box - last_seen.box) / waited
            speed, last_seen = speed + min(abs(waited) / lately, 0.7) * (latest - speed), last
        leaving = _leaving(scene, last.box, way * speed)
        smallest = min(smallest, area) if leaving and area < 0.7 * whole else smallest
        # The pixels alone also follow a wall, so they do not stand in for a reliable detector.
        confirmed = frame if last.score or (last.seen and known.found < RELIABLE) else confirmed
        patience = scene.frames_in(WAIT_HIDDEN if last.cover >= HIDDEN / 2 else WAIT_IN_VIEW)
        if abs(frame - confirmed) > patience or (leaving and not last.seen and origin is None):
            return
        origin, whole = last if last.seen else None, max(whole, area)
        yield last


def _leaving(scene: Scene, box: Floats, speed: Floats) -> bool:
    """Whether it is at an edge of the picture, and does not move away from that."""
    room = np.abs(box - (0, 0, scene.footage.width, scene.footage.height))
    return scene.at_edge(box) and bool((speed * (-1, -1, 1, 1))[room.argmin()] >= 0)


def _next(
    scene: Scene,
    path: Path,
    known: Acquaintance,
    origin: Footprint | None,
    coasted: Floats,
    frame: int,
) -> Footprint:
    """By the detector if it can be, or else by the pixels, or else going on as before."""
    moment, motion = scene.at(frame), scene.motion
    carried, likeness = coasted, 0.0
    if motion and origin:
        carried = motion.carried(origin.box, origin.frame, frame)
        likeness = motion.likeness(origin.box, origin.frame, carried, frame)
    boxes, scores = moment.open_to(path, known.words)
    guesses = scene.clipped(np.array([coasted, carried]))
    overlaps = ious(guesses[:, None], boxes[None])
    # Where the pixels are clear, a detection of another size has more or less than the object.
    picky = not known.followed or likeness >= 0.9
    worth = overlaps * (overlaps >= (SURELY_IT if picky else NEAR_ENOUGH)) * (1 + scores)
    if worth.any():
        guess, best = np.unravel_index(worth.argmax(), worth.shape)
        cover = moment.cover(guesses[guess], path)
        # The detector boxes only what shows of an object that is partly hidden.
        doubt = 0.5 * cover if known.followed else 0.5
        box = boxes[best] * (1 - doubt) + guesses[guess] * doubt
        return Footprint(frame, box, score=float(scores[best]), cover=cover)
    # The pixels of a hidden object are those of what hides it.
    cover = moment.cover(carried, path)
    if likeness >= (ALIKE_THOUGH_COVERED if cover >= HIDDEN and known.followed else STILL_ALIKE):
        return Footprint(frame, carried, likeness=likeness, cover=cover)
    return Footprint(frame, coasted, cover=moment.cover(coasted, path))
