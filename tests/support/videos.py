"""Videos whose every frame shows its own number, and which way is up."""

import os
from fractions import Fraction

import av
import numpy as np

WIDTH, HEIGHT, RATE = 160, 96, 25


def numbered(number, width=WIDTH, height=HEIGHT):
    """Eight bars spell the number, lowest bit left. Below is blue, with a red left corner."""
    picture = np.zeros((height, width, 3), np.uint8)
    picture[:] = (255 * (number >> (np.arange(width) * 8 // width) & 1))[:, None]
    picture[height * 2 // 3 :] = 0, 0, 255
    picture[height * 2 // 3 :, : width // 4] = 255, 0, 0
    return picture


def number_on(picture):
    """None unless the picture is upright and not mirrored."""
    height, width = picture.shape[:2]
    if (
        picture[-height // 8, width // 8].argmax() != 0
        or picture[-height // 8, -width // 8, 0] > 99
    ):
        return None
    bars = picture[height // 3, (np.arange(8) * 2 + 1) * width // 16, 1] > 110
    return sum(int(bar) << place for place, bar in enumerate(bars))


def make_video(
    path,
    codec="libx264",
    frames=30,
    stored=numbered,
    pixels="yuv420p",
    setup=lambda stream: None,
    start=0,
    muxer=None,
):
    """`frames` is a count or the numbers to keep. Frame n belongs at n / 25 seconds."""
    no_delay = ":bframes=0" if isinstance(frames, int) and frames <= 2 else ""
    options = {
        "libx264": {"bf": "3", "g": "12", "b_strategy": "0", "sc_threshold": "0"},
        # x265 leaves the decoding stamps unset in a clip no longer than its B-frame delay.
        "libx265": {"preset": "ultrafast", "x265-params": "log-level=none:pools=1" + no_delay},
        "libsvtav1": {"preset": "12"},
        "mpeg4": {"bf": "2"},
    }.get(codec, {})
    with av.open(f"file:{path}", "w", options=muxer or {}) as container:
        stream = container.add_stream(codec, rate=RATE, options=options)
        stream.height, stream.width = stored(0).shape[:2]
        stream.pix_fmt = pixels
        setup(stream)
        for number in range(frames) if isinstance(frames, int) else frames:
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(stored(number)), "rgb24")
            frame.pts, frame.time_base = start + number, Fraction(1, RATE)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def make_sound(path, cover=False):
    with av.open(str(path), "w", "mp4") as container:
        sound = container.add_stream("aac", rate=8000, layout="mono")
        if cover:
            add_cover(container)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        container.mux([*sound.encode(silence), *sound.encode()])
    return path


def add_cover(container):
    cover = container.add_stream("mjpeg", width=64, height=64, pix_fmt="yuvj420p")
    cover.disposition = av.stream.Disposition.attached_pic.value
    container.mux([*cover.encode(av.VideoFrame(64, 64, "yuvj420p")), *cover.encode()])


VARIABLE = [*range(10), *range(10, 60, 7)]


def turned(degrees, mirrored=False):
    def stored(number):
        return np.rot90(numbered(number)[:, :: -1 if mirrored else 1], -degrees // 90)

    return {"stored": stored, "setup": lambda s: s.set_display_rotation(degrees, hflip=mirrored)}


def squeezed(stream):
    stream.codec_context.sample_aspect_ratio = Fraction(2)


KINDS = {
    "plain.mp4": {},
    "turned90.mp4": turned(90),
    "turned180.mov": turned(180),
    "turned270.mp4": turned(270),
    "mirrored.mp4": turned(90, mirrored=True),
    "variable.mp4": {"frames": VARIABLE},
    "variable.mkv": {"frames": VARIABLE},
    "late_start.mp4": {"start": 250},
    "late_start.mkv": {"start": 250},
    "fragments.mp4": {"muxer": {"movflags": "frag_keyframe+empty_moov"}},
    "broadcast.ts": {},
    "raw.h264": {},
    "h264.avi": {},
    "mpeg4.avi": {"codec": "mpeg4"},
    "hevc.mp4": {"codec": "libx265"},
    "hevc10.mov": {"codec": "libx265", "pixels": "yuv420p10le"},
    "av1.mp4": {"codec": "libsvtav1"},
    "vp9.webm": {"codec": "libvpx-vp9"},
    "no_duration.webm": {"codec": "libvpx", "muxer": {"live": "1"}},
    "anamorphic.mp4": {"stored": lambda n: numbered(n, WIDTH // 2), "setup": squeezed},
    "animation.gif": {"codec": "gif", "pixels": "rgb8"},
    "one_frame.mp4": {"frames": 1},
    "vidéo 视频 فيديو.mp4": {},
    "concat:a|b %03d *.mp4": {},
    os.fsdecode(b"caf\xe9.mp4"): {},
}
