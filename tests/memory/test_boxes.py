"""Boxes in runs behave like a plain table by frame, and cost only what is touched."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from impact_cycle import ImpactCycleError
from impact_cycle.memory.blobs import Blobs
from impact_cycle.memory.boxes import BLOCK, Boxes, StoredTrack
from impact_cycle.memory.operations import Initialise, RemoveBox, SetBox, Undo
from impact_cycle.memory.scene import SceneGraph, Track
from impact_cycle.memory.state import Memory
from tests.support.memories import OPEN, after

FRAME = st.integers(0, 3 * BLOCK)
STRETCHES = st.lists(st.tuples(FRAME, st.integers(1, 40), st.floats(0, 1e6)), max_size=4)
TABLES = STRETCHES.map(
    lambda parts: {f: (x, f / 3, x + 1, f + 0.1) for a, n, x in parts for f in range(a, a + n)}
)


def through_the_store(table, blobs):
    runs = Boxes.of_rows([(frame, *box) for frame, box in table.items()], blobs).stored()
    return Boxes(json.loads(json.dumps(runs)), blobs)


def as_table(boxes):
    assert len(boxes) == len(list(boxes)) and list(boxes.frames) == sorted(boxes.frames)
    return {seen.frame: seen.box for seen in boxes}


@given(TABLES, TABLES, FRAME, FRAME)
def test_they_behave_like_a_table_by_frame(one, other, start, length):
    blobs, end = Blobs(), start + length
    boxes = through_the_store(one, blobs)
    assert as_table(boxes) == one
    assert as_table(boxes.between(start, end)) == {f: one[f] for f in one if start <= f <= end}
    assert as_table(boxes.without(start, end)) == {f: one[f] for f in one if not start <= f <= end}
    assert as_table(boxes.over(through_the_store(other, blobs))) == other | one
    assert boxes.between(start).over(boxes.without(start)).stored() == boxes.stored()


@given(TABLES.filter(bool), FRAME)
def test_a_stored_track_answers_as_a_graph_files_does(table, frame):
    stored = StoredTrack("a", None, through_the_store(table, Blobs()), False)
    plain = Track(id="a", boxes=[{"frame": frame, "box": box} for frame, box in table.items()])
    assert (stored.extent, stored.boxes[-1]) == (plain.extent, plain.boxes[-1])
    assert stored.boxes[frame % 7 : frame % 50] == plain.boxes[frame % 7 : frame % 50]
    assert stored.box_at(frame) == plain.box_at(frame)
    assert stored.box_near(frame) == plain.box_near(frame)


@pytest.fixture
def reopened():
    """A track of 40 blocks, as a new process has it, and the digests that were then fetched."""
    frames = 40 * BLOCK
    boxes = [{"frame": f, "box": (f / 100, 0, 150, 50)} for f in range(frames)]
    graph = SceneGraph(entities=[{"id": "a", "label": "dog", "boxes": boxes}])
    opening = OPEN.model_copy(
        update={"footage": OPEN.footage.model_copy(update={"frames": frames})}
    )
    memory = after(Memory(), "memory_constructor", opening, Initialise(graph=graph, keyframes=()))
    saved, fetched = {}, []
    memory.blobs.save(saved.update)
    blobs = Blobs(lambda digests: fetched.extend(digests) or {d: saved[d] for d in digests})
    return Memory(json.loads(json.dumps(memory.stored)), blobs), fetched


@pytest.mark.parametrize(
    "edit", [SetBox(entity="a", frame=900, box=(1, 1, 9, 9)), RemoveBox(entity="a", frame=900)]
)
def test_an_edit_and_its_undo_read_and_store_one_run(reopened, edit):
    (memory, fetched), saved = reopened, {}
    edited = after(memory, "human_supervisor", edit)
    undone = after(edited, "human_supervisor", Undo())
    undone.blobs.save(saved.update)
    assert (len(fetched), len(saved)) == (1, 1)
    assert len(json.dumps(edited.entries[-1])) < 1500
    assert undone.stored["entities"] == memory.stored["entities"]


def test_boxes_that_the_store_lacks_are_an_error_and_not_an_empty_track(reopened):
    with pytest.raises(ImpactCycleError, match="not in the store"):
        list(Memory(dict(reopened[0].stored)).entities["a"].boxes)
