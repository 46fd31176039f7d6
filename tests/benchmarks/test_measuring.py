"""That a benchmark cannot flatter: a miss fails it, and its boxes are as many as it says."""

import json

import pytest

from impact_cycle.evals.benchmarks.dense_tracks import write_tracks
from impact_cycle.evals.benchmarks.measuring import Targets


def test_a_missed_target_is_named_and_fails_the_run():
    targets = Targets()
    targets.at_most("size", 2, 2, " MB")
    targets.at_least("speed", 3, 3, "x")
    targets.finish()
    targets.at_most("growth", 2.004, 2, " MB")
    targets.at_least("gain", 2.9, 3, "x")
    with pytest.raises(SystemExit, match=r"^missed: growth; gain$"):
        targets.finish()


def test_no_two_boxes_of_the_dense_tracks_are_alike(tmp_path):
    graph = json.loads(write_tracks(tmp_path / "graph.json", 6, 100, 300).read_bytes())
    boxes = [box for entity in graph["entities"] for box in entity["boxes"]]
    assert len({tuple(box["box"]) for box in boxes}) == len(boxes) == 600
    assert (boxes[0]["frame"], boxes[-1]["frame"]) == (0, 299)
