"""The video with the graph drawn on it."""

import av
import pytest

from tests.support.exporting import accept, session_of, thing, wedge
from tests.support.videos import number_on


def test_every_frame_is_there_at_its_own_time_and_what_is_undecided_is_dashed(tmp_path):
    numbers, box = [0, 1, 2, 6, 10, 11], (60, 80, 150, 94)
    dog = thing("e1", "dog", range(6), box, mask=wedge(box).to_json())
    session = session_of(tmp_path / "clip.mp4", dog, frames=numbers)

    def exported():
        (path,) = session.export("video").save(tmp_path)
        content = path.read_bytes()
        assert content.index(b"moov") < content.index(b"mdat")  # It plays before it has loaded.
        with av.open(path) as video:
            assert (video.streams[0].name, video.streams[0].pix_fmt) == ("h264", "yuv420p")
            frames = list(video.decode())
        assert [f.time for f in frames] == pytest.approx([n / 25 for n in numbers], abs=0.002)
        pictures = [frame.to_ndarray(format="rgb24") for frame in frames]
        assert [number_on(picture) for picture in pictures] == numbers
        green = pictures[3][..., 1].astype(int)
        assert green[90, 70] > green[84, 135] + 20  # Within the mask, and beside it.
        return (green[80, 100:148] > 80).mean()

    assert 0.3 < exported() < 0.9
    accept(session, "e1")
    assert exported() == 1
