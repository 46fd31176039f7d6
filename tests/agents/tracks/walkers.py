"""Coloured blocks that walk across a grey picture, with their true tracks."""

import numpy as np

from impact_cycle.agents.evidence.tracks.paths import Path
from impact_cycle.memory.footage import Footage, Segment

WIDTH, HEIGHT, FRAMES, RATE = 320, 180, 100, 25
COLOURS = {"red": (200, 40, 40), "blue": (40, 60, 210), "green": (40, 170, 60)}
MEETING = 50


def walker(id, x, speed, y=40, frames=range(FRAMES), label="person"):
    frames = np.array(frames)
    left = x + speed * frames
    return Path(
        id,
        label,
        frames,
        np.column_stack([left, 0 * left + y, left + 24, 0 * left + y + 60]).round(1),
    )


def truth():
    """Red and blue cross in the middle. Green walks below them."""
    return [
        walker("red", 40.0, 2),
        walker("blue", 240.0, -2, y=44),
        walker("green", 60.0, 1, y=112),
    ]


def footage(frames=FRAMES, cut=None):
    shots = [(0, cut - 1), (cut, frames - 1)] if cut else [(0, frames - 1)]
    return Footage(
        source="walkers.mp4",
        width=WIDTH,
        height=HEIGHT,
        frames=frames,
        clock=((0, 0.0), (frames - 1, (frames - 1) / RATE)),
        samples=tuple(range(0, frames, 5)),
        segments=tuple(
            Segment(start=a, end=b, shot=n, dynamic=True) for n, (a, b) in enumerate(shots)
        ),
        keyframes=(),
    )


def picture(frame):
    pixels = np.full((HEIGHT, WIDTH, 3), 128, np.uint8)
    for path in truth():
        x1, y1, x2, y2 = path.boxes[frame].astype(int)
        pixels[y1:y2, x1:x2] = COLOURS[path.id]
    return pixels
