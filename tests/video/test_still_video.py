"""A fixed camera on a scene in which little happens."""

import av
import cv2
import numpy as np
import pytest

from impact_cycle.video.ingest import ingest
from impact_cycle.video.segments import pick_keyframes
from impact_cycle.video.working_copy import WorkingCopy
from tests.support.scripted import write_video

RATE, WIDTH, HEIGHT, SIDE = 15, 192, 108, 9
RED = (220, 30, 30)
NOISE = np.random.default_rng(0).normal(0, 4, (7, HEIGHT, WIDTH, 1))
SCENE = cv2.resize(np.random.default_rng(1).uniform(90, 150, (4, 6, 3)), (WIDTH, HEIGHT))
NOISY_SCENES = (SCENE + NOISE).astype(np.uint8)


def film(folder, seconds, place=lambda frame: None, clock=False):
    """`place` tells where in a frame a red block is, which covers 0.4% of it."""

    def picture(frame):
        pixels = NOISY_SCENES[frame % len(NOISE)].copy()
        if (x := place(frame)) is not None:
            pixels[60 : 60 + SIDE, x : x + SIDE] = RED
        if clock:
            cv2.putText(pixels, f"{frame // RATE % 10}", (5, 15), 0, 0.5, (255, 255, 255))
        return pixels

    video = write_video(folder / "still.mp4", map(picture, range(seconds * RATE)), RATE)
    return WorkingCopy(folder / "copy.mp4", ingest(video, folder / "copy.mp4"))


def shows_block(copy):
    """For each keyframe, whether the block is on it."""
    pictures = copy.frames(pick_keyframes(copy.footage, 6, 30))
    return [bool((np.abs(p.astype(int) - RED).max(axis=2) < 50).sum() > 30) for p in pictures]


def test_a_still_scene_takes_one_keyframe_despite_noise_and_few_frames_in_the_copy(tmp_path):
    copy = film(tmp_path, 70)
    assert shows_block(copy) == [False]
    assert len(copy.footage.samples) < 120


@pytest.mark.parametrize(("start", "frames"), [(200, 15), (201, 3), (202, 1), (0, 5), (235, 5)])
def test_a_small_thing_that_crosses_quickly_gets_a_keyframe(tmp_path, start, frames):
    def place(frame):
        return 20 + (frame - start) * 10 if 0 <= frame - start < frames else None

    shown = shows_block(film(tmp_path, 16, place))
    assert any(shown) and len(shown) <= 5


def test_a_thing_that_appears_and_stays_gets_a_keyframe(tmp_path):
    copy = film(tmp_path, 16, lambda frame: 90 if frame >= 220 else None)
    assert shows_block(copy) in ([False, True], [False, True, True])


def test_events_come_before_the_rests_between_them(tmp_path):
    copy = film(tmp_path, 30, lambda frame: 90 if frame % 75 >= 69 else None)
    assert shows_block(copy) == [True] * 6


def test_a_clock_in_the_picture_is_no_event_and_hides_none(tmp_path):
    copy = film(tmp_path, 70, lambda frame: 90 if 700 <= frame < 706 else None, clock=True)
    shown = shows_block(copy)
    assert any(shown) and len(shown) <= 8


@pytest.mark.parametrize(("matrix", "pixels"), [(1, "yuv420p"), (6, "yuv420p"), (6, "yuvj420p")])
def test_a_large_picture_keeps_its_colours_on_the_short_way(tmp_path, matrix, pixels):
    with av.open(tmp_path / "large.mp4", "w") as container:
        stream = container.add_stream("libx264", 5, {"preset": "ultrafast"}, width=1280, height=720)
        stream.pix_fmt, stream.codec_context.colorspace = pixels, matrix
        for _ in range(2):
            planes = np.repeat(np.array([100, 100, 100, 100, 60, 180], np.uint8), 180 * 1280)
            frame = av.VideoFrame.from_ndarray(planes.reshape(-1, 1280), pixels)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    with av.open(tmp_path / "large.mp4") as container:
        truth = next(container.decode(video=0)).to_ndarray(format="rgb24")[9, 9].tolist()
    copy = WorkingCopy(tmp_path / "copy.mp4", ingest(tmp_path / "large.mp4", tmp_path / "copy.mp4"))
    assert copy.frame(1)[9, 9].tolist() == pytest.approx(truth, abs=3)
