"""Label Studio's kinds of export, its turned boxes, and its own frame rate."""

import json

import pytest

from impact_cycle.memory import operations as ops
from tests.support.annotated import (
    CASES,
    CLIP,
    case,
    edited,
    exported,
    footage,
    left_out,
    tracks,
    warnings,
)

AT_30 = footage("c30.mp4", 160, 96, 60, 30)
BOX = (110, 10, 140, 50)


def moved(before, after):
    frames = before.keys() | after.keys()
    return [f for f in sorted(frames) if after.get(f) != pytest.approx(before.get(f), abs=0.01)]


@pytest.mark.parametrize("frame", [0, 4, 5, 6, 14, 18, 19, 30, 40])
def test_at_a_slower_rate_only_the_edited_box_moves(load, frame):
    memory = case("ls-edit-moves-neighbours.json", AT_30)
    changed = edited(memory, ops.SetBox(entity="a", frame=frame, box=BOX))
    back = tracks(load(exported(changed, "label-studio"), AT_30))["a"]
    assert moved(tracks(memory)["a"], back) == [frame]
    assert "exact boxes" not in left_out(changed, "label-studio")


def test_an_edit_to_a_frame_that_label_studio_lacks_is_named():
    memory = case("ls-edit-moves-neighbours.json", AT_30)
    changed = edited(memory, ops.SetBox(entity="a", frame=17, box=BOX))
    assert "counts 24 frames a second) of: a on 17, a on 18" in left_out(changed, "label-studio")


def test_a_box_turns_between_its_keys():
    box = tracks(case("ls-rotation-between-keys.json"))["a"][5]
    assert box == pytest.approx((52.8, 38.4, 102.6, 88.2), abs=0.06)


@pytest.mark.parametrize(
    "edit", [ops.Split(entity="a", frame=4), ops.SetBox(entity="a", frame=4, box=BOX)]
)
def test_the_boxes_beside_an_edit_stay_turned(load, edit):
    memory = edited(case("ls-rotation-between-keys.json"), edit)
    file = exported(memory, "label-studio")
    back = tracks(load(file, CLIP))
    assert [moved(own, back[key]) for key, own in tracks(memory).items()] == [[]] * len(back)
    regions = json.loads(file)[0]["annotations"][0]["result"]
    angles = {k["frame"]: k["rotation"] for r in regions for k in r["value"]["sequence"]}
    assert (angles[4], angles[11]) == (27, 90)


@pytest.mark.parametrize("name", ["ls-prediction-ids.json", "ls-json-min.json", "ls-frame-0.json"])
def test_ordinary_exports_are_read_and_come_back(load, name):
    memory = case(name)
    (boxes,) = tracks(memory).values()
    assert (list(boxes), boxes[9]) == (list(range(10)), (80, 9.6, 112, 48))
    assert ("counts frames from 1" in warnings(memory)) == (name == "ls-frame-0.json")
    file = exported(memory, "label-studio")
    assert tracks(load(file, CLIP)) == tracks(memory)
    assert "min" in name or json.loads(file) == json.loads((CASES / name).read_bytes())
