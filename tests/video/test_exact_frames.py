"""Any frame, exactly the one that the file numbers so, also after the file has gone."""

import os
import random

import numpy as np
import pytest

from impact_cycle import ImpactCycleError, InputError
from impact_cycle.video import exact_frames
from impact_cycle.video.ingest import ingest
from impact_cycle.video.working_copy import WorkingCopy
from tests.support.videos import KINDS, make_video, number_on, numbered

SAMPLES = {
    name: kind for name, kind in KINDS.items() if name.isascii() and name != "one_frame.mp4"
} | {"trimmed.mp4": {"start": -7}}


@pytest.fixture(autouse=True)
def no_cache(monkeypatch):
    """So that every frame takes a seek."""
    monkeypatch.setattr(exact_frames, "CACHE_FRAMES", 1)


def ingested(path):
    copy = path.parent / "media" / "session.mp4"
    return WorkingCopy(copy, ingest(path, copy))


def as_release_1(copy):
    for file in copy.path.parent.glob("session.*"):
        if file != copy.path:
            file.unlink()
    return WorkingCopy(copy.path, copy.footage.model_copy(update={"fingerprint": ""}))


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("release_1", [False, True])
def test_frames_in_any_order(tmp_path, name, release_1):
    kind = {"frames": 40} | SAMPLES[name]
    copy = ingested(path := make_video(tmp_path / name, **kind))
    if release_1:
        copy = as_release_1(copy)
    else:
        path.unlink()
    shown = kind["frames"] if kind["frames"] != 40 else range(max(-kind.get("start", 0), 0), 40)
    order = random.Random(1).sample(range(len(shown)), len(shown))
    assert [number_on(copy.exact_frame(n)) for n in order] == [shown[n] for n in order]
    rising = range(1, len(shown), 3)
    assert [number_on(p) for _, p in copy.exact_frames(rising)] == [shown[n] for n in rising]
    with pytest.raises(InputError, match="there is no frame"):
        copy.exact_frame(len(shown))


def test_joined_recordings_whose_stamps_start_over(tmp_path):
    parts = [
        make_video(tmp_path / f"{n}.ts", stored=lambda f, n=n: numbered(f + n)) for n in (0, 30)
    ]
    (joined := tmp_path / "joined.ts").write_bytes(b"".join(part.read_bytes() for part in parts))
    copy = ingested(joined)
    assert [number_on(copy.exact_frame(n)) for n in (47, 17, 59, 31)] == [47, 17, 59, 31]


def test_the_last_frame_of_a_file_that_was_cut_short(tmp_path):
    content = make_video(
        tmp_path / "a.mp4", frames=90, muxer={"movflags": "faststart"}
    ).read_bytes()
    (path := tmp_path / "cut.mp4").write_bytes(content[: len(content) * 7 // 10])
    copy = ingested(path)
    last = copy.footage.frames - 1
    assert copy.footage.flaws and number_on(copy.exact_frame(last)) == last


def test_across_disks_the_video_is_copied(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(18, "Invalid cross-device link")

    monkeypatch.setattr(os, "link", refuse)
    copy = ingested(path := make_video(tmp_path / "clip.mp4"))
    path.write_bytes(b"something else")
    assert (number_on(copy.exact_frame(13)), copy.footage.flaws) == (13, ())


@pytest.mark.parametrize("release_1", [False, True])
def test_another_video_in_its_place_is_never_shown(tmp_path, release_1):
    copy = ingested(path := make_video(tmp_path / "clip.mp4"))
    copy = as_release_1(copy) if release_1 else copy
    path.write_bytes(make_video(tmp_path / "b.mp4", stored=lambda n: numbered(n + 63)).read_bytes())
    assert "gone or has changed" in copy.why_not_exact()
    assert number_on(copy.exact_frame(5)) == 5
    with pytest.raises(ImpactCycleError, match=r"frame 6 cannot be shown.*clip\.mp4"):
        copy.exact_frame(6)


@pytest.mark.parametrize("share", [0, 0.02, 0.7, None])
def test_a_damaged_working_copy_is_made_again_with_the_same_pixels(tmp_path, share):
    copy = ingested(path := make_video(tmp_path / "clip.mp4"))
    path.unlink()
    pixels, content = copy.frame(25), copy.path.read_bytes()

    def damaged():
        copy.path.unlink()
        if share is not None:
            copy.path.write_bytes(content[: int(len(content) * share)])
        return WorkingCopy(copy.path, copy.footage)

    assert np.array_equal(damaged().frame(25), pixels)
    copy.path.with_suffix(".source").unlink()
    with pytest.raises(ImpactCycleError, match=r"missing or damaged.*put it back as .*clip\.mp4"):
        damaged().frame(25)
