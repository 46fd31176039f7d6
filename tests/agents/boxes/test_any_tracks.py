"""Whatever the tracks are like, every finding can be shown and carried out."""

import numpy as np
import pytest

from impact_cycle.agents.evidence.tracks.findings import RemoveBoxes
from impact_cycle.agents.evidence.tracks.paths import Path
from impact_cycle.memory.sampling import Sampling

from .yard import ANN, BOB, CY, FRAMES, footage, found, witnesses


def mangled(path, rng, step):
    first = rng.integers(FRAMES // step - 1) * step
    frames = np.arange(first, rng.integers(first + 1, FRAMES + 1), step)
    frames = frames[(rng.random(len(frames)) > rng.choice([0, 0.05, 0.5])) | (frames == first)]
    leaps = rng.normal(0, 60, (len(frames), 4)) * (rng.random((len(frames), 1)) < 0.08)
    corners = (path.boxes[frames] + leaps.cumsum(axis=0) * rng.integers(2) + leaps).reshape(
        -1, 2, 2
    )
    return Path(path.id, path.label, frames, np.sort(corners, axis=1).reshape(-1, 4))


@pytest.mark.parametrize("seed", range(12))
def test_a_finding_shows_a_frame_that_its_repair_changes(seed):
    rng, step = np.random.default_rng(seed), (1, 1, 5)[seed % 3]
    paths = {path.id: mangled(path, rng, step) for path in (ANN, BOB, CY)}
    video = footage(cut=(None, 47)[seed % 2], sampling=Sampling.on(range(0, FRAMES, step)))
    for finding in found(list(paths.values()), witnesses(detector=seed % 4 > 0), video=video):
        (shown,) = finding.sightings
        (edit,) = finding.outcomes["yes" if finding.kind == "missing" else "no"].repair
        assert 0 <= finding.start <= shown.frame <= finding.end < FRAMES
        assert 0 < finding.chance < 1
        if isinstance(edit, RemoveBoxes):
            assert paths[edit.entity].index_of(shown.frame) is not None
            continue
        assert shown.frame in edit.frames
        assert not (edit.frames % step).any()
        assert (edit.boxes[:, 2:] >= edit.boxes[:, :2]).all()
        if shown.entity:
            had = np.isin(edit.frames, paths[shown.entity].frames)
            assert (had == (finding.kind == "box")).all()
