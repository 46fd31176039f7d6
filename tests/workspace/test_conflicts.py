"""Which edits made on a stale view are refused."""

import pytest

from impact_cycle import ConflictError, edits
from impact_cycle.workspace import Seen

BOX = (10, 10, 50, 50)


def test_box_edits_conflict_only_on_the_same_frame(waiting):
    seen = Seen(revision=waiting.memory.revision)
    waiting.record(edits.SetBox(entity="car", frame=3, box=BOX), supervisor="Ben", seen=seen)
    waiting.record(edits.SetBox(entity="car", frame=4, box=BOX), supervisor="Ada", seen=seen)
    waiting.record(edits.RemoveBox(entity="car", frame=5), supervisor="Ada", seen=seen)
    car = waiting.memory.entities["car"]
    assert [car.box_at(frame) for frame in (3, 4, 5)] == [BOX, BOX, None]
    with pytest.raises(ConflictError, match="Ben changed"):
        waiting.record(edits.SetBox(entity="car", frame=3, box=(0, 0, 9, 9)), seen=seen)


def test_a_box_edit_conflicts_with_a_split_of_its_track(waiting):
    seen = Seen(revision=waiting.memory.revision)
    waiting.record(edits.Split(entity="car", frame=20), supervisor="Ben")
    with pytest.raises(ConflictError, match="Ben changed"):
        waiting.record(edits.SetBox(entity="car", frame=30, box=BOX), seen=seen)
