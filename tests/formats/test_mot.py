"""MOTChallenge's text, as its data sets, trackers, CVAT and spreadsheets write it."""

import zipfile

import pytest

from impact_cycle import InputError
from impact_cycle.memory import operations as ops
from impact_cycle.memory.projection import scene_graph
from tests.support import annotated
from tests.support.annotated import (
    CLIP,
    case,
    edited,
    exported,
    footage,
    imported,
    left_out,
    saved,
    tracks,
    warnings,
)

TRUTH = "1,1,10,10,30,40,1,1,0.5\n2,1,12.50,10,30,40,1,1,1\n1,2,1,1,9,9,0,12,1\n1,4,5,5,9,9,0,3,1\n"
DOG = {"1": {0: (9, 9, 39, 49), 1: (11, 9, 41, 49)}}


def labels(memory):
    return [entity.label for entity in scene_graph(memory).entities]


def test_frames_and_pixels_count_from_1():
    memory = case("mot-text.txt")
    assert (tracks(memory), labels(memory), warnings(memory)) == (DOG, ["person"], "")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff1,1,10,10,30,40\r\n\r\n2,1,12,10,30,40\r\n",
        "1 1 10 10 30 40 0.9 -1 -1 -1\n2  1 12 10 30 40 0.8 -1 -1 -1",
        "frame;id;bb_left;bb_top;bb_width;bb_height\n1;1;10,0;10;30;40;\n2;1;12,0;10;30;40;\n;;;\n",
        '# tracks\n"1", "1", "10", "10", "30", "40"\n2.0,1.0e0,12,10,30,40\n',
        "1\t1\t10\t10\t30\t40\n2\t1\t12\t10\t30\t40\n".encode("utf-16"),
    ],
)
def test_it_is_read_however_it_was_saved(load, text):
    assert tracks(load(text)) == DOG


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,1,10,10,30,40\n2,1,12,10,30", "line 2 has 5 values"),
        ("1,1,10,10,30,40\n2,1,ten,10,30,40", "line 2: the left is 'ten'"),
        ("1,1,10,10,-30,40", "line 1: the width is -30"),
        ("1,1,10,10,30,40\n1,1,12,10,30,40", "frame 0 has two boxes"),
        ("id,frame,x,y,w,h\n1,1,10,10,30,40", "its columns are id, frame"),
        ("frame,id,x1,y1,x2,y2\n1,1,10,10,30,40", "MOT's begin frame, id, left"),
    ],
)
def test_what_cannot_be_read_is_named(load, text, cause):
    with pytest.raises(InputError, match=cause):
        load(text)


def test_regions_to_ignore_are_no_entities_and_only_edits_differ(load):
    memory = load(TRUTH)
    assert (labels(memory), exported(memory, "mot").decode()) == (["person", "car"], TRUTH)
    assert "not checked: 2" in warnings(memory)
    memory = edited(
        memory,
        ops.Split(entity="1", frame=1),
        ops.SetBox(entity="1", frame=0, box=(0, 0, 20, 20)),
        ops.SetBox(entity="4", frame=5, box=(0, 0, 20, 20)),
        ops.Rewrite(claim=memory.claim_of("label", "4").id, value="dog"),
    )
    assert exported(memory, "mot").decode().splitlines() == [
        "1,1,1,1,20,20,1,1,0.5",
        "2,3,12.50,10,30,40,1,1,1",
        "1,2,1,1,9,9,0,12,1",
        "1,4,5,5,9,9,1,14,1",
        "6,4,1,1,20,20,1,14,1",
    ]
    assert "classes: 14 is dog" in left_out(memory, "mot")


def test_detections_are_entities_of_their_own_until_they_are_joined(load):
    text = "1,-1,10,10,30,40,0.9,-1,-1,-1\n2,-1,12,10,30,40,0.5,-1,-1,-1\n"
    memory = load(text)
    assert [entity.score for entity in scene_graph(memory).entities] == [0.9, 0.5]
    assert exported(memory, "mot").decode() == text
    assert (
        tracks(load(exported(edited(memory, ops.Merge(entity="line2", into="line1")), "mot")))
        == DOG
    )


def test_cvats_archive_names_its_classes(tmp_path):
    with zipfile.ZipFile(tmp_path / "task.zip", "w") as archive:
        archive.writestr("gt/gt.txt", "1,1,10,10,30,40,1,2,1.0\n")
        archive.writestr("gt/labels.txt", "dog\ncat\n")
    memory = imported(tmp_path / "task.zip", CLIP)
    assert labels(memory) == ["cat"]
    memory = edited(memory, ops.Rewrite(claim=memory.claim_of("label", "1").id, value="dog"))
    assert exported(memory, "mot") == b"1,1,10,10,30,40,1,1,1.0\n"


def test_another_format_is_written_as_ground_truth_in_the_order_of_frames(load):
    lines = exported(load(annotated.cvat()), "mot").decode().splitlines()
    assert lines[:2] == ["3,0,35.25,41,39.75,64,1,1,1", "3,7,105.25,41,39.75,64,1,4,1"]


def test_published_files_come_back_and_agree_with_their_graphs(shared_data, tmp_path):
    for name, video in [
        ("TUD-Campus.gt", footage("v.mp4", 640, 480, 71)),
        ("TUD-Campus.sort", footage("v.mp4", 640, 480, 71)),
        ("MOT16-09.gt", footage("v.mp4", 1920, 1080, 525)),
    ]:
        text = (shared_data / f"formats/mot/{name}.txt").read_text()
        memory = imported(saved(tmp_path / "gt.txt", text), video)
        assert exported(memory, "mot").decode() == text
        if name.endswith("gt"):
            truth = imported(shared_data / f"mot/{name.replace('gt', 'graph.json')}", video)
            assert {f"e{key}": list(own) for key, own in tracks(memory).items()} == {
                key: list(own) for key, own in tracks(truth).items()
            }
            assert tracks(memory)["1"][0] == tracks(truth)["e1"][0]
