"""A dense track goes to CVAT and Label Studio with few keys."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impact_cycle.formats.keys import Thinning
from impact_cycle.formats.options import ExportOptions
from impact_cycle.memory.geometry import iou
from impact_cycle.memory.operations import SetBox
from impact_cycle.memory.scene import Entity
from impact_cycle.workspace.export import export
from tests.formats.labelling_tools import cvat_tracks, shown_by_cvat
from tests.support.annotated import edited, exported, parsed, tracks


def swaying(frame):
    x = round(100 + 40 * math.sin(frame / 12), 1)
    return x, 40, round(x + 60, 1), 140


def track(boxes, id="e1"):
    return {"id": id, "label": "dog", "boxes": [{"frame": f, "box": b} for f, b in boxes.items()]}


def keys_and_boxes(memory, format, load, **options):
    made = export(memory, Path(), format, options=ExportOptions(**options))
    (content,) = made.files.values()
    if format == "cvat":
        keys = [int(s.get("frame")) for s in cvat_tracks(content)["1"] if s.get("keyframe") == "1"]
        return keys, shown_by_cvat(content)["1"], made.left_out
    sequence = parsed(content)[0]["annotations"][0]["result"][0]["value"]["sequence"]
    return [key["frame"] - 1 for key in sequence], tracks(load(content))["e1"], made.left_out


@pytest.mark.parametrize("format", ["cvat", "label-studio"])
def test_few_keys_give_the_track_and_a_persons_box_is_one_of_them(load, format):
    boxes = {frame: swaying(frame) for frame in (*range(2, 30), *range(34, 48))}
    memory = load({"entities": [track(boxes)]})
    _, shown, _ = keys_and_boxes(memory, format, load)
    assert np.allclose(list(shown.values()), list(boxes.values()), atol=0.02)
    boxes[9] = (*boxes[9][:3], 140.5)
    memory = edited(memory, SetBox(entity="e1", frame=9, box=boxes[9]))
    keys, shown, left_out = keys_and_boxes(memory, format, load, tolerance=2)
    assert 9 in keys and len(keys) <= 12 and shown.keys() == boxes.keys()
    assert min(iou(shown[frame], box) for frame, box in boxes.items()) > 0.95
    assert "the exact boxes between keys (an edge may be 2% off) of: e1" in left_out


def test_a_cvat_file_still_lists_every_box_also_of_a_sparse_track(load):
    dense = {frame: (frame, 0, 50 + frame, 50) for frame in range(3)}
    sparse = [track({f: (f, 0, 60, 50) for f in range(0, 50, 10)}, f"e{n}") for n in (2, 3)]
    back = tracks(load(exported(load({"entities": [track(dense), *sparse]}), "cvat")))
    assert back["1"] == dense and back["2"] == {f: (f, 0, 60, 50) for f in range(41)}


def test_the_constructors_tracks_have_few_keys(world, start, load):
    memory = start().memory
    keys, shown, _ = keys_and_boxes(memory, "cvat", load)
    built = tracks(memory)["e1"]
    assert len(built) > 40 and shown.keys() == built.keys()
    assert len(keys) <= 12 and min(iou(shown[f], box) for f, box in built.items()) > 0.92


@settings(max_examples=40)
@given(st.dictionaries(st.integers(0, 25), st.floats(0, 4), min_size=1), st.floats(0, 10))
def test_the_line_between_keys_is_never_further_off_than_the_tolerance(lefts, tolerance):
    entity = Entity.model_validate(track({f: (x, 0, x + 50, 50) for f, x in lefts.items()}))
    spare = Thinning({"e1": dict.fromkeys(lefts, tolerance)}).spare_frames(entity)
    keys = sorted(lefts.keys() - spare)
    for frame in spare:
        assert {frame - 1, frame + 1} <= lefts.keys()
        line = np.interp(frame, keys, [lefts[key] for key in keys])
        assert abs(line - lefts[frame]) <= max(tolerance / 2, 0.011) + 1e-9
