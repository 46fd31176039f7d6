import pytest

from tests.support.scripted import write_video

from . import walkers


@pytest.fixture(scope="session")
def walkers_video(tmp_path_factory):
    path = tmp_path_factory.mktemp("walkers") / "walkers.mp4"
    return write_video(path, map(walkers.picture, range(walkers.FRAMES)), rate=walkers.RATE)
