"""Folders of small videos."""

from tests.support import scripted


def write_streets(folder, count, first=0, frames=scripted.FRAMES):
    """Each on another ground, so that no reply for one is in the cache for the next."""
    folder.mkdir(parents=True, exist_ok=True)
    return [
        scripted.write_video(
            folder / f"street{number}.mp4",
            (scripted.draw(scripted.street(frame), 90 + 2 * number) for frame in range(frames)),
        )
        for number in range(first, first + count)
    ]
