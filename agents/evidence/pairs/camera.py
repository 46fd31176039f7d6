"""The camera's motion on every frame, worked out once for each stretch of a video."""

from functools import partial

import numpy as np

from ....backends.cache import DiskCache, digest
from ....video.camera import Steps, camera_steps
from ....video.working_copy import WorkingCopy
from ...common.toolkit import Video
from .stage import Camera, Points

BLOCK = 50
"""Frames of the working copy that are measured and kept together."""


def camera_of(video: Video | None) -> Camera | None:
    return partial(_motion, video.copy, video.cache) if video else None


def _block(copy: WorkingCopy, cache: DiskCache, at: int) -> Steps:
    samples = copy.footage.samples[at : at + BLOCK + 1]
    key = digest("camera", copy.footage.fingerprint or str(copy.path), samples)
    steps = cache.read(key, lambda kept: np.frombuffer(kept, "<c16").reshape(len(samples) - 1, 2))
    if steps is None:
        steps = camera_steps(copy, samples)
        cache.put({key: steps.astype("<c16").tobytes()})
    return steps


def _motion(copy: WorkingCopy, cache: DiskCache, first: int, last: int) -> tuple[Points, Points]:
    """Each step between two frames of the copy is spread evenly over the frames between them."""
    samples, frames = np.array(copy.footage.samples), np.arange(first, last + 1)
    if len(samples) < 2:
        return np.ones(len(frames), np.complex128), np.zeros(len(frames), np.complex128)
    step = (np.searchsorted(samples, frames) - 1).clip(0, len(samples) - 2)
    starts = range(step[0] // BLOCK * BLOCK, step[-1] + 1, BLOCK)
    zoom, shift = np.concatenate([_block(copy, cache, at) for at in starts])[step - starts[0]].T
    count = np.diff(samples)[step]
    return 1 + (zoom - 1) / count, shift / count
