"""The right frame, upright, in its proportions and at its time, from the files people have."""

import os
import re
import shutil
import socket

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from impact_cycle import InputError, Session, Settings
from impact_cycle.video.ingest import ingest, outline
from impact_cycle.video.working_copy import WorkingCopy
from tests.support.scripted import street_graph
from tests.support.videos import (
    HEIGHT,
    KINDS,
    RATE,
    WIDTH,
    make_sound,
    make_video,
    number_on,
    numbered,
)


def read(path):
    copy = path.parent / "copy.mp4"
    return WorkingCopy(copy, ingest(path, copy, keep=range(100)))


def assert_shows(copy, numbers, size=(WIDTH, HEIGHT)):
    footage, frames = copy.footage, range(copy.footage.frames)
    assert (footage.width, footage.height) == size
    assert [number_on(picture) for picture in copy.frames(frames)] == list(numbers)
    times = [(number - numbers[0]) / RATE for number in numbers]
    assert [footage.time_of(frame) for frame in frames] == pytest.approx(times, abs=0.002)


@pytest.mark.parametrize("name", KINDS, ids=ascii)
def test_every_frame_is_the_right_one(tmp_path, name):
    path = make_video(tmp_path / name, **KINDS[name])
    copy, frames = read(path), KINDS[name].get("frames", 30)
    assert_shows(copy, range(frames) if isinstance(frames, int) else frames)
    assert copy.footage.flaws == ()
    assert outline(path).frames == copy.footage.frames


def test_an_edit_list_hides_frames(tmp_path):
    assert_shows(read(make_video(tmp_path / "trimmed.mp4", start=-7)), range(7, 30))


def test_odd_sizes(tmp_path):
    path = make_video(tmp_path / "odd.mkv", stored=lambda n: numbered(n, 161, 97), pixels="yuv444p")
    assert_shows(read(path), range(30), (161, 97))


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (34, 18), (4000, 3), (2500, 1700)])
def test_pictures_of_any_shape(tmp_path, size):
    Image.new("RGB", size, (200, 40, 40)).save(tmp_path / "picture.png")
    picture = read(tmp_path / "picture.png").frame(0)
    assert picture.shape[1::-1] == size
    assert picture[0, 0].tolist() == pytest.approx([200, 40, 40], abs=6)


def test_cover_art_is_not_the_video(tmp_path):
    plain = make_video(tmp_path / "plain.mp4")
    Image.new("RGB", (64, 64)).save(tmp_path / "cover.jpg")
    with av.open(plain) as source, av.open(tmp_path / "covered.mkv", "w") as target:
        target.add_attachment("cover.jpg", "image/jpeg", (tmp_path / "cover.jpg").read_bytes())
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in filter(lambda packet: packet.size, source.demux()):
            packet.stream = stream
            target.mux(packet)
    assert_shows(read(tmp_path / "covered.mkv"), range(30))


@pytest.mark.parametrize(("transfer", "white", "grey"), [(16, 0.58, 0.38), (18, 0.75, 0.38)])
def test_hdr_white_is_bright_and_its_grey_is_mid(tmp_path, transfer, white, grey):
    """The signal levels of diffuse white and of an 18% grey card, for PQ and HLG."""

    def tag(stream):
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9

    levels = np.full((HEIGHT, WIDTH, 3), round(255 * white), np.uint8)
    levels[:, WIDTH // 2 :] = round(255 * grey)
    path = make_video(tmp_path / "hdr.mp4", "libx265", 2, lambda n: levels, "yuv420p10le", tag)
    picture = read(path).frame(0)
    assert picture[40, 20].min() > 220 and 90 < picture[40, -20, 1] < 120


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tiff"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_shown_as_its_exif_says(tmp_path, orientation, suffix):
    exif, path = Image.Exif(), tmp_path / f"photo{suffix}"
    exif[0x0112] = orientation
    Image.fromarray(numbered(77)).save(path, exif=exif)
    with Image.open(path) as photo:
        expected = np.asarray(ImageOps.exif_transpose(photo).convert("RGB"))
    picture = read(path).frame(0)
    assert picture.shape == expected.shape and cv2.absdiff(picture, expected).mean() < 8


def test_a_photo_with_a_second_picture_inside_is_one_frame(tmp_path):
    first, second = Image.fromarray(numbered(5)), Image.new("RGB", (40, 24))
    first.save(tmp_path / "photo.jpg", "MPO", save_all=True, append_images=[second])
    assert_shows(read(tmp_path / "photo.jpg"), [5])


@pytest.mark.parametrize("share", [0.55, 0.6, 0.65, 0.7])
@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.avi"])
def test_a_file_that_ends_early_is_used_as_far_as_it_goes(tmp_path, name, share):
    codec = "mpeg4" if name.endswith("avi") else "libx264"
    path = make_video(tmp_path / name, codec, 100, muxer={"movflags": "faststart"})
    os.truncate(path, int(path.stat().st_size * share))
    copy = read(path)
    assert 10 < copy.footage.frames < 90
    assert_shows(copy, range(copy.footage.frames))
    assert (
        f"ends early, and is used as far as frame {copy.footage.frames - 1}"
        in copy.footage.flaws[0]
    )


def test_the_status_warns_of_an_early_end(cli, tmp_path):
    path = make_video(tmp_path / "cut.mkv", frames=100)
    os.truncate(path, path.stat().st_size // 2)
    assert "warning: the video ends early" in cli("run", path, "--backend", "none").out


def test_what_is_no_video_is_refused_by_name(tmp_path):
    (tmp_path / "empty.mp4").touch()
    os.truncate(make_video(tmp_path / "no_index.mp4"), 1000)
    os.mkfifo(tmp_path / "pipe.mp4")
    for path, cause in [
        (tmp_path / "empty.mp4", "the file is empty"),
        (make_sound(tmp_path / "song.m4a"), "an audio file"),
        (make_sound(tmp_path / "album.m4a", cover=True), "an audio file"),
        (tmp_path / "no_index.mp4", "cut short"),
        (tmp_path / "pipe.mp4", "a pipe"),
        (tmp_path, "a folder"),
    ]:
        with pytest.raises(InputError, match=f"{path.name}: .*{cause}"):
            read(path)


def test_neither_a_url_nor_a_playlist_is_followed(cli, tmp_path, monkeypatch):
    make_video(tmp_path / "other.ts")
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/other.ts"
        hls = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        playlists = [
            hls.format(url),
            hls.format("other.ts"),
            "ffconcat version 1.0\nfile other.ts\n",
        ]
        result = cli("run", url, "--backend", "none")
        assert (result.code, "a URL is not read" in result.err) == (2, True)
        for text in playlists:
            (tmp_path / "list.mp4").write_text(text)
            with pytest.raises(InputError, match="a playlist is not read"):
                read(tmp_path / "list.mp4")
            # The second guard holds without the first.
            with monkeypatch.context() as patch, pytest.raises(InputError):
                patch.setattr("impact_cycle.video.container.PLAYLIST", re.compile(b"never"))
                read(tmp_path / "list.mp4")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_session_goes_on_after_its_source_has_moved(world, start, street_video, tmp_path):
    world.model.unsure_of = {"car"}
    video = shutil.copy(street_video, tmp_path / "moving.mp4")
    session = Session(start(street_graph(car="bus"), video).id)
    video.unlink()
    asked = len(world.model.asked)
    session.answer("q-c6", "car")
    assert session.graph().entities[2].label == "car" and len(world.model.asked) > asked
    assert session.export("keyframes").files and session.export("report").files


def test_a_name_that_is_not_utf8_runs_and_exports(tmp_path):
    video = make_video(tmp_path / os.fsdecode(b"caf\xe9.mp4"))
    session = Session.create(video, settings=Settings(backend="none"))
    assert session.run().state == "done"
    assert [path.name for path in session.export().save(tmp_path)] == ["caf\ufffd.graph.json"]


def test_shared_containers(shared_data, tmp_path):
    expected = {
        "bear-vp9.webm": (320, 240, 82),
        "bt601.mov": (640, 428, 30),
        "flipping_a_pancake.mkv": (426, 240, 310),
        "h265_with_metadata_track.mp4": (1080, 1920, 3),
        "hlg10-color-test.mp4": (1920, 1080, 9),
        "portrait.MOV": (320, 568, 62),
        "sample.avi": (960, 400, 96),
        "sample_av1.mp4": (1080, 720, 30),
        "sample_h265.ts": (854, 480, 30),
        "sar_2x1.mp4": (1280, 360, 150),
        "video_90.mov": (320, 568, 3),
    }
    for name, shape in expected.items():
        footage = ingest(shared_data / "containers" / name, tmp_path / "copy.mp4")
        assert (footage.width, footage.height, footage.frames, footage.flaws) == (*shape, ()), name
