"""Four workers against one, through a provider that takes its time."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path

from ...workspace import Workspace
from .measuring import Targets
from .provider import Provider


def run_batch(workspace: Workspace, folder: Path, provider: Provider) -> float:
    """Seconds from the first look at the folder to the last video's end."""
    began = time.monotonic()
    settings = {"backend": "openai", "base_url": provider.urls["openai"]}
    with workspace.batch(folder, settings=settings) as batch:
        batch.enqueue()
        batch.wait()
        seconds = time.monotonic() - began
        assert {outcome.state for outcome in batch.outcomes()} <= {"done", "waiting"}
    return seconds


def main(
    team: Callable[[int], AbstractContextManager[Workspace]],
    write_videos: Callable[[Path, int, int], object],
    provider: Provider,
    folder: Path,
    videos_each: int = 6,
) -> None:
    """`team` starts that many workers on a new store.

    `write_videos` takes a folder, a count and the first one's number. Other numbers give other
    pictures.
    """
    an_hour = {}
    for workers in (1, 4):
        videos = workers * videos_each
        warm, counted = (folder / f"{name}-{workers}" for name in ("warm", "counted"))
        write_videos(warm, workers, 0)
        write_videos(counted, videos, workers)
        with team(workers) as workspace:
            run_batch(workspace, warm, provider)
            provider.calls.clear()
            seconds = run_batch(workspace, counted, provider)
        an_hour[workers] = 3600 * videos / seconds
        print(
            f"{workers} at work: {videos} videos in {seconds:.1f} s, or {an_hour[workers]:.0f} an "
            f"hour; {len(provider.calls) / videos:.1f} requests a video"
        )
    targets = Targets()
    targets.at_least("videos an hour, four against one", an_hour[4] / an_hour[1], 3, "x")
    targets.finish()
