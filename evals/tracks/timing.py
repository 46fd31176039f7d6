"""A session's time beside the detector's: python -m impact_cycle.evals.tracks.timing VIDEO..."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from ...backends.local.detector import DEFAULT_DETECTOR, LocalDetector
from ...video.working_copy import WorkingCopy
from ...workspace import Settings, Workspace

SAMPLE = 8
"""Frames. Each takes the detector equally long, so their time is scaled up to the whole video."""


def processor_seconds(video: Path) -> tuple[float, float]:
    """Of a session on the true tracks with nothing cached, and of a quick look at every frame."""
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder, "store"), cache=Path(folder, "cache"))
        started = process_time()
        graph, settings = video.with_suffix(".graph.json"), Settings(backend="local")
        session = workspace.create(video, graph=graph, settings=settings)
        session.run()
        checking, footage = process_time() - started, session.memory.footage
        copy = WorkingCopy(workspace.working_copy_path(session.id), footage)
        pictures = [picture for _, picture in copy.scan(footage.samples[:SAMPLE])]
    detector = LocalDetector(DEFAULT_DETECTOR)
    detector.glance(pictures[0], [])  # Loading it is not counted.
    started = process_time()
    for picture in pictures:
        detector.glance(picture, [])
    return checking, (process_time() - started) / len(pictures) * footage.frames


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        ours, alone = processor_seconds(path)
        print(f"{path.stem}: {ours:.0f} s against {alone:.0f} s, or {ours / alone:.2f}", flush=True)
