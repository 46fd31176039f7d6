"""Annotations with a box on every frame, as a tracker gives them, and a video for them."""

import json
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT, RATE = 320, 180, 30
LABELS = ("person", "bicycle", "car", "dog")
JITTER = 0.7
"""Pixels. With it and two decimals, no coordinate follows from the one before."""


def write_blank_video(path: Path, frames: int) -> Path:
    grey = av.VideoFrame.from_ndarray(np.full((HEIGHT, WIDTH, 3), 120, np.uint8), "rgb24")
    picture = grey.reformat(format="yuv420p")
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "ultrafast"})
        stream.width, stream.height = WIDTH, HEIGHT
        for picture.pts in range(frames):
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
    return path


def wandering_boxes(random: np.random.Generator, length: int) -> NDArray[np.float64]:
    size = random.uniform(20, 60, 2)
    room = np.array([WIDTH, HEIGHT]) - size - 10
    phase = random.uniform(0, 7, 2) + np.arange(length)[:, None] / random.uniform(100, 400, 2)
    corner = 5 + room * (1 + np.sin(phase)) / 2
    boxes = random.normal(np.hstack([corner, corner + size]), JITTER)
    return np.asarray(boxes, np.float64).round(2)


def write_tracks(path: Path, tracks: int, length: int, frames: int) -> Path:
    """A graph file, whose tracks `t0`, `t1` and so on begin at even steps through the video."""
    random, entities = np.random.default_rng(0), []
    for number, first in enumerate(np.linspace(0, frames - length, tracks, dtype=int).tolist()):
        boxes = enumerate(wandering_boxes(random, length).tolist(), first)
        entities.append(
            {
                "id": f"t{number}",
                "label": LABELS[number % len(LABELS)],
                "boxes": [{"frame": frame, "box": box} for frame, box in boxes],
            }
        )
    path.write_text(json.dumps({"entities": entities}))
    return path
