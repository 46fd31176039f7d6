"""The signals that segments are made from: scene cuts, optical flow and small changes."""

from array import array

import cv2
import numpy as np

from .changes import FEWEST_PIXELS, ChangeWatch, differing
from .reader import Pixels, SourceFrame

THUMBNAIL = (96, 64)
# A cut changes the thumbnail by this many grey levels, and this many times more than its
# neighbours do. The ratio is what tells a cut from a fast pan.
CUT_CHANGE, CUT_RATIO, CUT_NEIGHBOURS = 14.0, 2.5, 3
# A small moving object should count, so speed is that of the fastest pixels.
SPEED_PERCENTILE = 98
FEWEST_MOVING = 30
"""Thumbnail pixels. With fewer that differ, flow would only follow the noise."""
CLEARLY_FAST, AS_MUCH, TRUSTED_SECONDS = 0.15, 0.8, 1.0
"""Flow is dear. A speed well above a dynamic segment's holds while about as many pixels move."""
DROWSY_AFTER, DROWSY_STEP = 10.0, 1.0
"""Seconds. Once nothing has changed for this long, one frame in this time is enough."""


class MotionMeter:
    """Sees every frame, and tells which are worth keeping."""

    def __init__(self, first: SourceFrame) -> None:
        self.speeds: dict[int, float] = {}
        """For each measured frame, picture widths a second since the one before."""
        self.stirs: list[int] = []
        """The measured frames that show something new."""
        self._changes = array("d")
        self._previous = self._measured = first.upright(*THUMBNAIL)
        self._measured_at = self._active_at = self._stirred_at = first.time
        self._watch = ChangeWatch(self._previous)
        self._glimpse: tuple[int, SourceFrame, Pixels] | None = None
        """The frame that differed most since the last beat."""
        self._fast = (0.0, 0.0, 0.0)
        """Until when, and for how many moved pixels, the last flow's speed holds."""
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)

    def watch(self, frame: SourceFrame, on_beat: bool, wanted: bool) -> list[SourceFrame]:
        """The frames to keep: this one, and before it one that alone showed something."""
        thumbnail = frame.upright(*THUMBNAIL)
        self._changes.append(cv2.norm(thumbnail, self._previous, cv2.NORM_L1) / thumbnail.size)
        self._previous = thumbnail
        if not on_beat:
            if wanted:
                self._glimpse = None
            elif self._was_calm(frame):
                extent = self._watch.extent(thumbnail)
                if extent > (self._glimpse[0] if self._glimpse else 2 * FEWEST_PIXELS):
                    self._glimpse = extent, frame, thumbnail
            return [frame] if wanted else []
        glimpse, self._glimpse = self._glimpse, None
        if glimpse and not self._watch.extent(thumbnail):
            self._measure(*glimpse[1:])
            self._measure(frame, thumbnail)
            return [glimpse[1], frame]
        if self._watch.extent(thumbnail) or self._moved(thumbnail) >= FEWEST_PIXELS:
            self._active_at = frame.time
        drowsy = frame.time - self._active_at > DROWSY_AFTER
        if drowsy and frame.time - self._measured_at < DROWSY_STEP - 0.01 and not wanted:
            return []
        self._measure(frame, thumbnail)
        return [frame]

    def _was_calm(self, frame: SourceFrame) -> bool:
        return not self.stirs or frame.time - self._stirred_at > DROWSY_STEP

    def _moved(self, thumbnail: Pixels) -> int:
        return cv2.countNonZero(differing(thumbnail, self._measured))

    def _measure(self, frame: SourceFrame, thumbnail: Pixels) -> None:
        if self._watch.advance(thumbnail, self._measured, frame.time):
            self.stirs.append(frame.number)
            self._stirred_at = frame.time
        moved = self._moved(thumbnail)
        until, as_much, speed = self._fast
        if moved < FEWEST_MOVING:
            speed = 0.0
        elif frame.time > until or moved < as_much or speed < CLEARLY_FAST:
            speed = self._speed(thumbnail, frame.time)
            self._fast = frame.time + TRUSTED_SECONDS, moved * AS_MUCH, speed
        self.speeds[frame.number] = speed
        self._measured, self._measured_at = thumbnail, frame.time

    def _speed(self, thumbnail: Pixels, time: float) -> float:
        before, after = (cv2.cvtColor(p, cv2.COLOR_RGB2GRAY) for p in (self._measured, thumbnail))
        flow = self._flow.calc(before, after, np.zeros((*after.shape, 2), np.float32))
        shift = np.percentile(np.linalg.norm(flow, axis=2), SPEED_PERCENTILE)
        return float(shift) / THUMBNAIL[0] / (time - self._measured_at)

    def cuts(self) -> list[int]:
        """The first frame of every shot but the first."""
        found = []
        for frame, change in enumerate(self._changes):
            if change >= CUT_CHANGE:
                around = (
                    self._changes[max(frame - CUT_NEIGHBOURS, 0) : frame]
                    + self._changes[frame + 1 : frame + 1 + CUT_NEIGHBOURS]
                )
                if change >= CUT_RATIO * max(around):
                    found.append(frame)
        return found
