"""The many ways in which COCO files number frames, name videos and hold tracks."""

import json

import pytest

from impact_cycle import InputError
from impact_cycle.formats import coco
from impact_cycle.formats.format import Part
from impact_cycle.memory import operations as ops
from impact_cycle.memory.projection import scene_graph
from tests.formats.labelling_tools import shown_by_cvat
from tests.support import annotated
from tests.support.annotated import CASES, CLIP, case, edited, exported, footage, tracks, warnings

BOX = (70, 5, 90, 85)


def document(name):
    return json.loads((CASES / name).read_bytes())


def with_names(*names):
    file = document("coco-padded-names.json")
    for image, name in zip(file["images"], names, strict=True):
        image["file_name"] = name
    return file


@pytest.mark.parametrize(
    ("name", "frames"),
    [
        ("coco-frame-id-from-1.json", {"1": [0, 1, 2]}),
        ("coco-padded-names.json", {"1": [0, 1, 2]}),
        ("coco-track-minus-one.json", {"1": [0], "2": [1]}),
        ("coco-two-videos-mixed.json", {"1": [0]}),
    ],
)
def test_each_box_is_on_its_frame_also_after_an_edit(load, name, frames):
    memory = case(name)
    assert {key: list(boxes) for key, boxes in tracks(memory).items()} == frames
    assert "mixed" in name or json.loads(exported(memory, "coco")) == document(name)
    memory = edited(memory, ops.SetBox(entity="1", frame=7, box=BOX))
    assert tracks(load(exported(memory, "coco"), CLIP)) == tracks(memory)


@pytest.mark.parametrize(
    ("pattern", "first", "frames"),
    [
        ("images/img{:05}.png", 0, [0, 1, 2]),
        ("clip_{:04}.jpg", 0, [0, 1, 2]),
        ("clip\\frame_{}.jpg", 3, [3, 4, 5]),
        ("clip/img1/{:06}.jpg", 1, [0, 1, 2]),
        ("{:06}.jpg", 48, [47, 48, 49]),
    ],
)
def test_frames_are_told_by_their_names(load, pattern, first, frames):
    memory = load(with_names(*(pattern.format(first + n) for n in range(3))), CLIP)
    assert list(tracks(memory)["1"]) == frames


def test_numbers_that_begin_at_1_are_named_whichever_way_they_are_taken(load):
    assert "taken for frame 0" in warnings(case("coco-frame-id-from-1.json"))
    assert "taken for frame 1" in warnings(load(with_names("1.jpg", "2.jpg", "3.jpg"), CLIP))


def test_one_of_several_videos_is_picked_by_its_folder():
    (cat,) = scene_graph(case("coco-two-videos-mixed.json", footage("other.mp4", 160, 96))).entities
    assert cat.label == "cat"
    with pytest.raises(InputError, match=r"is named third\.mp4"):
        case("coco-two-videos-mixed.json", footage("third.mp4", 160, 96))


def test_cvats_rotation_is_read_and_is_gone_from_a_new_box():
    memory = case("coco-cvat-rotation.json")
    assert tracks(memory) == {"0": {0: (75, 5, 85, 85)}}
    memory = edited(memory, ops.SetBox(entity="0", frame=0, box=BOX))
    (record,) = json.loads(exported(memory, "coco"))["annotations"]
    assert (record["bbox"], record["attributes"]["rotation"]) == ([70, 5, 20, 80], 0)


@pytest.mark.parametrize("place", ["track_id", "instance_id", "attributes"])
def test_a_split_and_a_merge_change_the_id_where_the_file_keeps_it(load, place):
    file = annotated.coco()
    for record in file["annotations"]:
        track = record.pop("track_id")
        record["attributes"] = {"rotation": 30.0, "color": "red" if track else "blue"}
        (record[place] if place == "attributes" else record)[
            place.replace("attributes", "track_id")
        ] = track
    split, merge = ops.Split(entity="7", frame=5), ops.Merge(entity="7", into="0")
    removals = [ops.RemoveBox(entity="0", frame=frame) for frame in (3, 4)]
    memory = edited(load(file), split, *removals, merge)
    after = json.loads(exported(memory, "coco"))
    assert [*tracks(load(after)).values()] == [*tracks(memory).values()]
    assert {key for r in after["annotations"] for key in r} == file["annotations"][0].keys()
    attributes = [record["attributes"] for record in after["annotations"]]
    assert {a["rotation"] for a in attributes} == {30}
    assert [a["color"] for a in attributes].count("blue") == 5


def test_a_crowd_is_no_entity_and_comes_back(load):
    file = annotated.coco()
    file["annotations"].append(file["annotations"][0] | {"id": 999, "iscrowd": 1, "track_id": 5})
    memory = load(file)
    assert (list(tracks(memory)), "not checked: 999" in warnings(memory)) == (["0", "7"], True)
    assert json.loads(exported(memory, "coco")) == file


def test_a_file_that_lists_some_frames_has_unbroken_tracks(load):
    memory = load(with_names("0.jpg", "10.jpg", "20.jpg"), CLIP)
    assert list(shown_by_cvat(exported(memory, "cvat"))["1"]) == list(range(21))
    memory = edited(memory, ops.RemoveBox(entity="1", frame=10))
    assert list(shown_by_cvat(exported(memory, "cvat"))["1"]) == [0, 20]


def test_a_file_of_many_videos_repeats_no_file_name(load):
    content = exported(load(annotated.vidor()), "coco")
    parts = [Part(content.replace(b"street", name.encode()), name, name) for name in "ab"]
    images = json.loads(coco.FORMAT.join(parts))["images"]
    assert [image["file_name"] for image in images][11:13] == ["a/11.jpg", "b/0.jpg"]
