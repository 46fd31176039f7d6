"""Tracks that are too short or too long, and objects that have none."""

from dataclasses import replace

import numpy as np
import pytest

from impact_cycle.agents.evidence.boxes.witnesses import Witnesses
from impact_cycle.agents.evidence.tracks.findings import Answered
from impact_cycle.agents.evidence.tracks.paths import ious

from .yard import (
    ANN,
    BOB,
    CY,
    EVERYONE,
    WIDTH,
    assert_same,
    footage,
    found,
    refused,
    repaired,
    walker,
    without,
    witnesses,
)

LEAVER = walker("ann", 250, 20, 4, range(53))
LEAVER = replace(LEAVER, boxes=LEAVER.boxes.clip(0, WIDTH))


@pytest.mark.parametrize("detector", [True, False])
@pytest.mark.parametrize(
    ("check", "first", "last"), [("extend", 0, 22), ("extend", 73, 99), ("hole", 33, 61)]
)
def test_a_missing_piece_is_suggested(check, first, last, detector):
    paths = [without(ANN, first, last), BOB, CY]
    (finding,) = found(paths, witnesses(detector=detector))
    assert (finding.kind, finding.check) == ("missing", check)
    assert (finding.start, finding.end) == (first, last)
    (shown,) = finding.sightings
    assert first <= shown.frame <= last
    assert ious(np.array(shown.box), ANN.boxes[shown.frame]) > 0.8
    assert not finding.outcomes["no"].repair
    assert_same(repaired(paths, finding)[0], ANN, 0.6)


def test_geometry_alone_fills_a_hole():
    paths = [without(ANN, 33, 61)]
    assert_same(repaired(paths, *found(paths, Witnesses()))[0], ANN, 0.99)


def test_a_hole_that_another_track_fills_is_left_to_the_check_of_ids():
    other = replace(ANN.since(33).before(62), id="dee")
    assert found([without(ANN, 33, 61), other, BOB, CY]) == []


def test_a_long_extension_goes_on_in_plain_view_and_stops_before_a_crowd():
    assert [(f.start, f.end) for f in found([ANN.before(20), BOB, CY])] == [(20, 99)]
    oncoming = walker("dee", 405, 30, -2)
    first = found([ANN.before(20), oncoming], witnesses((ANN, oncoming)))[0]
    assert (first.check, first.start) == ("extend", 20)
    assert 60 < first.end < 75


def test_a_track_that_follows_nothing_is_left_to_the_question_of_its_existence():
    assert found([*EVERYONE, walker("ghost", 400, 260, 0.5, range(30, 70))]) == []


def test_a_track_that_leaves_the_picture_is_whole():
    assert found([LEAVER, BOB, CY], witnesses((LEAVER, BOB, CY))) == []


def test_nothing_is_extended_across_a_cut_or_past_the_end_of_the_labelling():
    assert found([path.before(70) for path in EVERYONE]) == []
    at_cut = found([ANN.before(50), BOB, CY], video=footage(cut=50))
    assert [finding.check for finding in at_cut] == ["left_out"]


@pytest.mark.parametrize("detector", [True, False])
def test_boxes_that_outlive_their_object_are_removed_and_not_offered_again(detector):
    seen = witnesses((LEAVER, BOB, CY), detector)
    frames = np.arange(80)
    paths = [replace(LEAVER, frames=frames, boxes=LEAVER.boxes_at(frames)), BOB, CY]
    (f,) = found(paths, seen)
    assert (f.kind, f.check, f.start, f.end) == ("box", "outlives", 53, 79)
    paths = repaired(paths, f)
    assert_same(paths[0], LEAVER)
    said = Answered(f.kind, f.check, f.start, f.end, f.sightings, f.chance, "no", was_error=True)
    assert found(paths, seen, [said]) == []


def test_an_object_that_only_stops_keeps_its_boxes():
    frames = np.arange(100)
    stopping = replace(ANN, boxes=ANN.boxes[frames.clip(0, 50)])
    assert found([stopping, BOB, CY], witnesses((stopping, BOB, CY))) == []


def test_an_object_that_is_left_out_gets_a_track():
    (finding,) = found([ANN, BOB])
    assert (finding.kind, finding.check, finding.start, finding.end) == (
        "missing",
        "left_out",
        0,
        99,
    )
    assert finding.sightings[0].entity is None
    added = repaired([ANN, BOB], finding)[-1]
    assert added.label == "person"
    assert_same(added, CY, 0.6)
    assert found([ANN, BOB], answered=[refused(finding)]) == []


@pytest.mark.parametrize(
    "stranger",
    [replace(CY, label="dog"), replace(CY, boxes=CY.boxes - (0, 0, 24, 48))],
    ids=["another kind", "smaller than any"],
)
def test_what_the_file_does_not_label_is_not_left_out(stranger):
    assert found([ANN, BOB], witnesses((ANN, BOB, stranger))) == []
