from dataclasses import replace

import numpy as np
import pytest

from impact_cycle.agents.evidence.boxes.witnesses import Witnesses
from impact_cycle.agents.evidence.tracks.paths import ious
from impact_cycle.memory.sampling import Sampling

from .yard import (
    ANN,
    BOB,
    CY,
    EVERYONE,
    assert_same,
    footage,
    found,
    moved,
    refused,
    repaired,
    walker,
    witnesses,
)

OUTWARDS = np.array([-1, -1, 1, 1])
SUDDEN = {"jump": (1.2, 0, 1.2, 0), "loose": 0.24 * OUTWARDS, "tight": -0.2 * OUTWARDS}
ASIDE = np.array([0.6, 0.45, 0.6, 0.45])


@pytest.mark.parametrize("seen", [witnesses(), witnesses(detector=False), Witnesses()])
def test_right_tracks_raise_no_doubt(seen):
    assert found(EVERYONE, seen) == []


@pytest.mark.parametrize("seen", [witnesses(), Witnesses()], ids=["witnesses", "geometry"])
@pytest.mark.parametrize("check", SUDDEN)
def test_a_sudden_error_is_mended_on_exactly_its_frames(check, seen):
    paths = [moved(ANN, 41, 52, SUDDEN[check]), BOB, CY]
    (finding,) = found(paths, seen)
    assert (finding.kind, finding.check, finding.start, finding.end) == ("box", check, 41, 52)
    assert finding.stake == 12
    (shown,) = finding.sightings
    assert (shown.entity, shown.box) == ("ann", pytest.approx(paths[0].box(shown.frame)))
    assert not finding.outcomes["yes"].repair
    assert_same(repaired(paths, finding)[0], ANN, 0.99)


@pytest.mark.parametrize("label", ["person", "hammer"], ids=["by the detector", "by the pixels"])
@pytest.mark.parametrize(
    ("first", "share"),
    [
        (30, np.linspace(0, 1, 30)),
        (30, np.sin(np.linspace(0, np.pi, 40))),
        (70, np.linspace(0, 1, 30)),
    ],
    ids=["snaps back", "slides back", "stays off"],
)
def test_a_drift_is_shown_where_it_is_worst(first, share, label):
    drifting = moved(ANN, first, first + len(share) - 1, share[:, None] * ASIDE)
    paths = [replace(drifting, label=label), BOB, CY]
    seen = (
        witnesses()
        if label == "person"
        else replace(witnesses(), sights=witnesses((BOB, CY)).sights)
    )
    (finding,) = found(paths, seen)
    frame = finding.sightings[0].frame
    assert finding.check == "drift"
    assert ious(paths[0].boxes[frame], ANN.boxes[frame]) < 0.45
    assert_same(repaired(paths, finding)[0], ANN, 0.6)


def test_a_box_that_lands_on_a_neighbour_is_shown_where_it_is_on_nobody():
    passing = walker("dee", 430, 20, -2)
    paths = [moved(ANN, 56, 70, (2, 0, 2, 0)), passing]
    finding = found(paths, witnesses((ANN, passing)))[0]
    frame = finding.sightings[0].frame
    assert ious(paths[0].boxes[64], passing.boxes[64]) == 1
    assert ious(paths[0].boxes[frame], passing.boxes[frame]) < 0.3


def test_a_leap_that_the_witnesses_see_too_is_no_error():
    truth = (moved(ANN, 38, 57, (0.8, 0, 0.8, 0)), BOB, CY)
    assert found(truth, witnesses(truth)) == []


def test_a_step_at_a_cut_is_no_error():
    paths = [moved(ANN, 50, 60, SUDDEN["jump"])]
    assert "jump" not in [f.check for f in found(paths, Witnesses(), video=footage(cut=50))]


def test_a_margin_that_the_whole_file_keeps_is_a_habit_and_is_kept_in_suggestions():
    roomy = [moved(path, 0, 99, 0.2 * OUTWARDS) for path in EVERYONE]
    assert found(roomy) == []
    paths = [roomy[0].before(60), *roomy[1:]]
    assert_same(repaired(paths, found(paths)[0])[0], roomy[0])


def test_a_sparse_track_is_mended_on_its_own_frames():
    keys = [replace(p, frames=p.frames[::5], boxes=p.boxes[::5]) for p in EVERYONE]
    video = footage(sampling=Sampling.on(range(0, 100, 5)))
    assert found(keys, video=video) == []
    paths = [moved(keys[0], 8, 10, SUDDEN["jump"]), keys[1].before(70), keys[2]]
    for finding in found(paths, video=video):
        paths = repaired(paths, finding)
    assert_same(paths[0], keys[0])
    assert_same(paths[1], keys[1])


def test_what_a_person_passed_is_not_asked_again_and_its_like_ranks_lower():
    paths = [moved(ANN, 20, 29, SUDDEN["jump"]), moved(BOB, 60, 65, SUDDEN["jump"]), CY]
    longer, shorter = found(paths)
    assert (longer.sightings[0].entity, shorter.sightings[0].entity) == ("ann", "bob")
    (left,) = [f for f in found(paths, answered=[refused(longer)]) if f.kind == "box"]
    assert left.sightings == shorter.sightings
    assert left.chance < shorter.chance


def test_a_recheck_returns_what_touches_its_frames():
    paths = [moved(ANN, 20, 29, SUDDEN["jump"]), moved(BOB, 60, 65, SUDDEN["jump"]), CY]
    assert [(f.start, f.end) for f in found(paths, within=(28, 40))] == [(20, 29)]


@pytest.mark.parametrize("count", [1, 2, 6])
def test_short_tracks_and_boxes_without_area_do_no_harm(count):
    line = walker("line", 100, 100, 0, range(50, 50 + count))
    line.boxes[:, 2] = line.boxes[:, 0]
    assert all(f.sightings[0].entity == "line" for f in found([*EVERYONE, line]))
    assert found([]) == []
