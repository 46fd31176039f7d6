"""The two signals that segments are made from: scene cuts and optical flow."""

import cv2
import numpy as np

from .reader import Pixels, SourceFrame

THUMBNAIL = (96, 64)
# A cut changes the thumbnail by this many grey levels, and this many times more than its
# neighbours do. The ratio is what tells a cut from a fast pan.
CUT_CHANGE, CUT_RATIO, CUT_NEIGHBOURS = 14.0, 2.5, 3
# A small moving object should count, so speed is that of the fastest pixels.
SPEED_PERCENTILE = 98


class MotionMeter:
    def __init__(self) -> None:
        self.speeds: dict[int, float] = {}
        """For each measured frame, picture widths a second since the one before."""
        self._changes: list[float] = []
        self._previous: Pixels | None = None
        self._measured: tuple[float, Pixels] | None = None
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        self._flow.setFinestScale(0)

    def watch(self, frame: SourceFrame, measure_flow: bool) -> None:
        thumbnail = frame.upright(*THUMBNAIL)
        before = thumbnail if self._previous is None else self._previous
        self._changes.append(float(cv2.absdiff(thumbnail, before).mean()))
        self._previous = thumbnail
        if measure_flow:
            grey = np.asarray(cv2.cvtColor(thumbnail, cv2.COLOR_RGB2GRAY), dtype=np.uint8)
            self.speeds[frame.number] = self._speed(frame.time, grey)
            self._measured = frame.time, grey

    def _speed(self, time: float, grey: Pixels) -> float:
        if self._measured is None:
            return 0.0
        then, before = self._measured
        flow = self._flow.calc(before, grey, np.zeros((*grey.shape, 2), np.float32))
        shift = np.percentile(np.linalg.norm(flow, axis=2), SPEED_PERCENTILE)
        return float(shift) / THUMBNAIL[0] / (time - then)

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
