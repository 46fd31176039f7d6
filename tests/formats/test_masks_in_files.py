"""Masks come in with a file, stay in it, and go out as COCO, CVAT and PVSG have them."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from pycocotools import mask as rle

from impact_cycle import InputError
from impact_cycle.formats.options import ExportOptions
from impact_cycle.formats.outlines import mask_of_patch, patch_of
from impact_cycle.memory.masks import Mask
from impact_cycle.memory.operations.segmenting import SetMasks
from impact_cycle.memory.projection import scene_graph
from impact_cycle.memory.scene import FrameBox
from impact_cycle.workspace.export import export
from tests.formats.labelling_tools import shown_by_cvat
from tests.support import annotated
from tests.support.annotated import (
    differences,
    edited,
    exported,
    footage,
    imported,
    left_out,
    parsed,
    tracks,
    warnings,
)
from tests.support.exporting import thing, wedge

BOX, INNER = (100, 70, 140, 90), (102, 80, 112, 88)
MASK, SMALL = wedge(BOX, 320, 180), wedge(INNER, 320, 180)
GRAPH = {
    "entities": [
        thing("e0", "dog", [3, 4], mask=MASK.to_json()),
        thing("e1", "dog", [4, 5], INNER, mask=SMALL.to_json()),
    ]
}


def masks(memory):
    entities = scene_graph(memory).entities
    return {(e.id, seen.frame): seen.mask for e in entities for seen in e.boxes if seen.mask}


def with_mask(memory, entity, frame, mask):
    seen = FrameBox(frame=frame, box=tracks(memory)[entity][frame], mask=mask)
    return edited(memory, SetMasks(boxes={entity: (seen,)}))


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2)).filter(np.any))
def test_cvats_run_lengths_give_the_mask_back(bitmap):
    assert mask_of_patch(*patch_of(Mask.of(bitmap)), *bitmap.shape[::-1]) == Mask.of(bitmap)


@pytest.mark.parametrize("format", ["coco", "cvat"])
def test_masks_go_out_and_come_back_with_their_tracks(load, format):
    content = exported(load(GRAPH), format)
    back = load(content)
    assert masks(back) == {("0", 3): MASK, ("0", 4): MASK, ("1", 4): SMALL, ("1", 5): SMALL}
    assert list(tracks(back)) == ["0", "1"]
    assert parsed(exported(back, format)) == parsed(content)
    assert masks(load(exported(with_mask(back, "0", 3, SMALL), format))) == masks(back) | {
        ("0", 3): SMALL
    }


def test_cvat_is_given_each_mask_alone_since_it_keeps_only_a_tracks_first(load):
    content = exported(load(GRAPH), "cvat")
    lone = [track for track in ElementTree.fromstring(content) if track.find("mask") is not None]
    assert [[shape.get("outside") for shape in track] for track in lone] == [["0", "1"]] * 4
    assert shown_by_cvat(content)["0"] == {3: BOX, 4: BOX}
    counts = [int(number) for number in lone[0][0].get("rle").split(",")]
    pixels = [at % 2 for at, count in enumerate(counts) for _ in range(count)]
    assert (np.reshape(pixels, (20, 40)) == MASK.bitmap()[70:90, 100:140]).all()


@pytest.mark.parametrize("scale", [1, 2])
def test_a_polygon_becomes_a_mask_and_stays_a_polygon_until_that_is_changed(load, scale):
    document = annotated.coco()
    memory = load(document, footage(width=320 * scale, height=180 * scale))
    drawn = rle.decode(rle.frPyObjects([[31, 41, 70, 41, 50, 104]], 180, 320))[..., 0]
    assert (masks(memory)["7", 3].bitmap()[::scale, ::scale] == drawn).all()
    assert parsed(exported(memory, "coco")) == document
    changed = parsed(
        exported(with_mask(memory, "0", 3, MASK.resized(*memory_size(memory))), "coco")
    )
    assert sorted(differences(changed, document)) == [
        ("annotations", 0, "area"),
        ("annotations", 0, "segmentation"),
    ]
    assert (rle.decode(changed["annotations"][0]["segmentation"]) == MASK.bitmap()).all()
    assert "the masks of: 0, 7" in left_out(memory, "mot")


def memory_size(memory):
    return memory.footage.width, memory.footage.height


def test_a_cvat_polygon_is_a_mask(load):
    shape = '<polygon frame="4" outside="0" points="10,20;50,20;50,60;10,60"/>'
    memory = load(f'<annotations><track label="dog">{shape}</track></annotations>')
    assert (masks(memory)["0", 4].bounds, masks(memory)["0", 4].area) == ((10, 20, 50, 60), 1600)


@pytest.mark.parametrize(
    "outline",
    [
        [[1, 2, 3]],
        [[0, 0, 1e30, 0, 5, 5]],
        [[0, 0, 9e5, 9e5] * 3],
        [["a"] * 6],
        {"size": [180, 320], "counts": [5, 5]},
        {"size": [180, 320], "counts": "0000"},
        {"size": [9, 9], "counts": [80, 1]},
        "round",
    ],
)
def test_an_outline_that_is_no_mask_is_named_and_kept(load, outline):
    document = annotated.coco()
    document["annotations"][0]["segmentation"] = outline
    memory = load(document)
    assert "cannot be read as masks are kept as they are, for: 0" in warnings(memory)
    assert ("0", 3) not in masks(memory) and parsed(exported(memory, "coco")) == document


def test_a_graph_files_mask_of_another_size_is_refused(load):
    with pytest.raises(InputError, match=r"mask of e0 on frame 3 has the size \[96, 160\]"):
        load({"entities": [thing("e0", "dog", [3], mask=wedge(BOX).to_json())]})


def test_pvsgs_pictures_hold_ids_from_1_with_the_smaller_mask_on_top(load, tmp_path):
    def written(memory, folder):
        export(memory, Path(), "pvsg", options=ExportOptions(pictures=True)).save(folder)
        return {file.name: np.asarray(Image.open(file)) for file in folder.glob("masks/street/*")}

    assert "the masks, which --pictures writes, of: e0, e1" in left_out(load(GRAPH), "pvsg")
    first = written(load(GRAPH), tmp_path / "first")
    assert sorted(first) == ["0003.png", "0004.png", "0005.png"]
    assert (first["0004.png"] == np.where(SMALL.bitmap(), 2, MASK.bitmap())).all()
    # At PVSG's usual rate, the same pictures stand for other frames.
    document = json.loads((path := tmp_path / "first" / "pvsg.json").read_text())
    document["data"][0]["meta"] |= {"fps": 5, "num_frames": 10}
    back = imported(annotated.saved(path, document))
    assert masks(back)["1", 15] == MASK
    again = written(back, tmp_path / "again")
    assert again.keys() == first.keys() and all((again[n] == first[n]).all() for n in first)
