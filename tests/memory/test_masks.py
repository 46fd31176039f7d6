import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pydantic import ValidationError

from impact_cycle import InputError
from impact_cycle.graph_flow.edit_operations import operations_for
from impact_cycle.memory import operations as ops
from impact_cycle.memory.masks import Mask
from impact_cycle.memory.projection import scene_graph
from impact_cycle.workspace.history import steps
from tests.support.memories import after, built
from tests.support.scripted import HEIGHT, WIDTH

BITMAPS = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=70))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(BITMAPS, st.integers(1, 9))
def test_a_mask_is_read_back_and_only_at_its_own_size(bitmap, more):
    written = Mask.of(bitmap).to_json()
    mask = Mask.model_validate(written)
    assert np.array_equal(mask.bitmap(), bitmap)
    assert mask.area == bitmap.sum()
    with pytest.raises(ValidationError, match="run lengths"):
        Mask(size=(bitmap.shape[0] + more, bitmap.shape[1]), counts=written["counts"])


@pytest.mark.parametrize("counts", ["", "é", "4 ", "o", "5O", "ooooooooo4"])
def test_other_text_is_no_mask(counts):
    with pytest.raises(ValidationError, match="run lengths"):
        Mask(size=(2, 2), counts=counts)


def filled(box):
    bitmap = np.zeros((HEIGHT, WIDTH), bool)
    bitmap[box[1] : box[3], box[0] : box[2]] = True
    return Mask.of(bitmap)


def track(key, frames, top):
    boxes = {frame: (frame, top, frame + 40, top + 40) for frame in frames}
    listed = [{"frame": f, "box": box, "mask": filled(box).to_json()} for f, box in boxes.items()]
    return {"id": key, "label": "car", "boxes": listed}


GRAPH = {"entities": [track("a", range(20), 0), track("b", range(10, 30), 100)]}


def masks_in(memory):
    graph = scene_graph(memory)
    return {(e.id, seen.frame): seen for e in graph.entities for seen in e.boxes if seen.mask}


def edited(*operations):
    return after(built(GRAPH), "human_supervisor", *operations)


def test_masks_come_back_in_the_graph_file_and_stay_out_of_the_state():
    memory = built(GRAPH)
    assert [e["boxes"] for e in scene_graph(memory).to_json()["entities"]] == json.loads(
        json.dumps([e["boxes"] for e in GRAPH["entities"]])
    )
    assert GRAPH["entities"][0]["boxes"][0]["mask"]["counts"] not in json.dumps(memory.stored)


@pytest.mark.parametrize(
    ("edit", "left"),
    [
        (ops.Split(entity="a", frame=7), 40),
        (ops.Swap(entity="a", other="b", frame=15), 40),
        (ops.Merge(entity="b", into="a"), 30),
        (ops.Trim(entity="a", start=5, end=9), 25),
        (ops.RemoveBoxes(entity="a", start=5, end=9), 35),
        (ops.RemoveMasks(entity="a", start=5, end=9), 35),
        (ops.SetBox(entity="a", frame=3, box=(3, 0, 45, 41)), 40),
        (ops.SetBox(entity="a", frame=3, box=(60, 0, 100, 40)), 39),
        (ops.Follow(entity="a", boxes=[{"frame": 3, "box": (60, 0, 100, 40)}]), 39),
    ],
    ids=lambda value: getattr(value, "op", value),
)
def test_a_mask_goes_where_its_box_goes_and_comes_back_with_an_undo(edit, left):
    memory = edited(edit)
    assert len(masks := masks_in(memory)) == left
    assert all(seen.mask.fits(seen.box) for seen in masks.values())
    assert masks_in(after(memory, "human_supervisor", ops.Undo())) == masks_in(built(GRAPH))


def test_the_history_tells_of_a_mask_that_no_longer_fits():
    (step,) = steps(edited(ops.SetBox(entity="a", frame=3, box=(60, 0, 100, 40))), 1)
    assert step.summary == "set the box of a on frame 3, and dropped 1 mask that no longer fitted"


def test_a_mask_alone_has_nothing_checked_again():
    edit = ops.RemoveMasks(entity="a", start=0, end=3)
    assert operations_for(built(GRAPH), edit) == [edit]


def test_a_mask_in_a_loose_box_outlasts_a_nudge():
    loose = {"frame": 0, "box": (0, 0, 40, 120), "mask": filled((0, 0, 40, 40))}
    nudge = ops.SetBox(entity="a", frame=0, box=(0, 0, 42, 118))
    assert masks_in(edited(ops.SetMasks(boxes={"a": [loose]}), nudge))["a", 0].mask == loose["mask"]


def test_a_mask_of_another_size_is_refused():
    boxes = [{"frame": 0, "box": (0, 0, 2, 2), "mask": Mask.of(np.ones((2, 2)))}]
    for edit in (
        ops.SetMasks(boxes={"a": boxes}),
        ops.SetBoxes(entity="a", boxes=boxes),
        ops.AddEntity(label="car", boxes=boxes),
    ):
        with pytest.raises(InputError, match=f"not of the {WIDTH}x{HEIGHT} picture"):
            edited(edit)
