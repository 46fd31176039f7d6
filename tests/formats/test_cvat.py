"""An edit changes in CVAT what it changed here, and nothing else."""

import json

import pytest

from impact_cycle.memory import operations as ops
from tests.formats.labelling_tools import cvat_tracks, fixed_attributes, shown_by_cvat
from tests.support import annotated
from tests.support.annotated import (
    CASES,
    CLIP,
    case,
    differences,
    edited,
    exported,
    footage,
    left_out,
    parsed,
    tracks,
    warnings,
)

KEYFRAMES = "cvat-keyframes-edit-ends-track.xml"


def frames_in(memory, track="0"):
    shapes = cvat_tracks(exported(memory, "cvat"))[track]
    return [int(s.get("frame")) * (-1 if s.get("outside") == "1" else 1) for s in shapes]


@pytest.mark.parametrize("path", sorted(CASES.glob("cvat-*")), ids=lambda path: path.name)
def test_with_no_edit_the_file_comes_back(path):
    video = CLIP.model_copy(update={"stored_size": (120, 96)})
    assert parsed(exported(case(path.name, video), "cvat")) == parsed(path.read_bytes())


@pytest.mark.parametrize(
    "edits",
    [
        [ops.SetBox(entity="0", frame=20, box=(92, 10, 122, 50))],
        [ops.SetBox(entity="0", frame=39, box=(92, 10, 122, 50))],
        [ops.SetBox(entity="0", frame=45, box=(92, 10, 122, 50))],
        [ops.RemoveBox(entity="0", frame=20)],
        [ops.RemoveBox(entity="0", frame=0)],
        [ops.Split(entity="0", frame=10)],
        [ops.Split(entity="0", frame=30), ops.Merge(entity="0", into="e1")],
    ],
    ids=lambda edits: f"{edits[0].op}-{edits[0].frame}",
)
@pytest.mark.parametrize("ended", [True, False])
def test_cvat_shows_an_edited_keyframe_track_as_we_hold_it(load, edits, ended):
    text = (CASES / KEYFRAMES).read_text()
    memory = load(text if ended else text.replace('outside="1"', 'outside="0"'), CLIP)
    assert list(tracks(memory)["0"]) == list(range(40 if ended else 50))
    memory = edited(memory, *edits)
    assert [*shown_by_cvat(exported(memory, "cvat")).values()] == [*tracks(memory).values()]
    assert [*tracks(load(exported(memory, "cvat"), CLIP)).values()] == [*tracks(memory).values()]
    assert exported(memory, "cvat").count(b"<box") < 9


def test_a_keyframe_track_is_sparse_again_in_the_graph_file():
    memory = edited(case(KEYFRAMES), ops.SetBox(entity="0", frame=7, box=(1, 2, 30, 40)))
    (dog,) = json.loads(exported(memory, "json"))["entities"]
    assert [seen["frame"] for seen in dog["boxes"]] == [0, 7, 20]
    assert "that CVAT fills in between the keyframes of: 0" in left_out(memory, "json")


def test_nothing_is_written_on_a_deleted_frame():
    memory = case("cvat-deleted-frames-edit.xml")
    assert frames_in(edited(memory, ops.SetBox(entity="0", frame=1, box=(12, 10, 42, 50)))) == [
        *(0, 1, 4, 5, -6)
    ]
    assert frames_in(edited(memory, ops.RemoveBox(entity="0", frame=4))) == [0, 1, -4, 5, -6]
    assert frames_in(edited(memory, ops.Split(entity="0", frame=3))) == [0, 1, -4]


@pytest.mark.parametrize("frame", [17, 5, 48])
def test_only_frames_that_the_task_has_are_written(frame):
    box = ops.SetBox(entity="0", frame=frame, box=(22, 10, 52, 50))
    memory = edited(case("cvat-step-off-grid.xml"), box)
    assert frames_in(memory) == [10, 15, 20, -25]
    assert f"frames that the task does not have: 0 on {frame}" in left_out(memory, "cvat")


@pytest.mark.parametrize("format", ["label-studio", "vidor", "mot"])
def test_a_task_with_a_step_is_one_unbroken_track_elsewhere(load, format):
    (boxes,) = tracks(load(exported(case("cvat-step-to-label-studio.xml"), format), CLIP)).values()
    assert (list(boxes), boxes[12]) == (list(range(10, 21)), (14, 10, 44, 50))


def test_a_models_track_that_was_corrected_is_semi_auto():
    memory = case("cvat-source-stays-auto.xml")
    for edit, sources in [
        (ops.SetBox(entity="0", frame=1, box=(12, 10, 44, 50)), ["semi-auto", "manual"]),
        (ops.Rewrite(claim=memory.claim_of("label", "0").id, value="cat"), ["semi-auto", "manual"]),
        (ops.Split(entity="0", frame=1), ["semi-auto", "manual", "semi-auto"]),
        (ops.Accept(claim=memory.claim_of("label", "0").id), ["auto", "manual"]),
    ]:
        written = cvat_tracks(exported(edited(memory, edit), "cvat"))
        assert [track.get("source") for track in written.values()] == sources


def test_another_frame_count_is_named():
    assert "for 10 frames, but the video has 50" in warnings(case("cvat-other-frame-count.xml"))
    assert warnings(case("cvat-step-off-grid.xml")) == ""


def test_boxes_on_anamorphic_pixels_are_widened(load):
    video = footage("ana.mp4", 160, 96).model_copy(update={"stored_size": (120, 96)})
    memory = case("cvat-anamorphic.xml", video)
    assert (tracks(memory), warnings(memory)) == ({"0": {0: (13.333, 10, 53.333, 50)}}, "")
    fresh = exported(load(exported(memory, "json"), video), "cvat")
    assert shown_by_cvat(fresh) == {"0": {0: (10, 10, 40, 50)}}


def test_boxes_for_a_resized_video_are_scaled_and_scaled_back():
    memory = case("cvat-resized.xml", footage("big.mp4", 320, 192))
    assert tracks(memory) == {"0": {0: (20, 20, 80, 100)}}
    assert "drawn at 160x96, and are scaled" in warnings(memory)
    after = exported(edited(memory, ops.SetBox(entity="0", frame=0, box=(20, 20, 90, 100))), "cvat")
    assert shown_by_cvat(after) == {"0": {0: (10, 10, 45, 50)}}
    assert len(differences(parsed(exported(memory, "cvat")), parsed(after))) == 1


def turned_tracks():
    def track(key, frames, colour):
        boxes = "".join(
            f'<box frame="{f}" keyframe="1" outside="{int(f == frames[-1])}" rotation="{10 + f}"'
            f' xtl="30" ytl="30" xbr="70" ybr="50"><attribute name="color">{colour}</attribute>'
            f'<attribute name="track_id">{key}</attribute>'
            f'<attribute name="old_id">ped{key}</attribute></box>'
            for f in frames
        )
        return f'<track id="{key}" label="dog" group_id="3">{boxes}</track>'

    return f"<annotations>{track(0, range(5), 'red')}{track(7, range(8, 12), 'blue')}</annotations>"


def test_a_merge_keeps_rotations_and_has_the_attributes_of_the_track_that_stays(load):
    memory = edited(load(turned_tracks()), ops.Merge(entity="7", into="0"))
    (track,) = cvat_tracks(exported(memory, "cvat")).values()
    assert [int(s.get("rotation")) - int(s.get("frame")) for s in track] == [10] * 9
    assert fixed_attributes(track) == {"color": "red", "track_id": "0", "old_id": "ped0"}
    assert {a.text for a in track.iter("attribute")} == {"red", "0", "ped0"}
    assert tracks(load(exported(memory, "cvat"))) == tracks(memory)


def test_a_split_keeps_rotations_and_gives_the_new_track_ids_of_its_own(load):
    memory = edited(load(turned_tracks()), ops.Split(entity="0", frame=2))
    written = cvat_tracks(exported(memory, "cvat"))
    assert [s.get("rotation") for s in written["1"]] == ["12", "13", "14"]
    assert fixed_attributes(written["0"]) == {"color": "red", "track_id": "0", "old_id": "ped0"}
    assert fixed_attributes(written["1"]) == {"color": "red", "track_id": "1", "old_id": "ped0_1"}
    assert written["1"].get("group_id") == "3"


def test_labels_and_attributes_that_the_task_lacks_are_named(load):
    memory = load(annotated.cvat())
    label = memory.claim_of("label", "7").id
    assert "refuses" not in left_out(edited(memory, ops.Rewrite(claim=label, value="car")), "cvat")
    for edit, named in [
        (ops.Rewrite(claim=label, value="bus"), "CVAT refuses the whole file: bus"),
        (ops.Reject(claim=label), "CVAT refuses the whole file: unknown"),
        (ops.AddAttribute(entity="7", name="age", value="old", new=True), "age of bicycle"),
    ]:
        assert named in left_out(edited(memory, edit), "cvat")


def test_an_edit_does_not_end_a_keyframe_track_that_release_1_read():
    memory = annotated.imported(CASES / KEYFRAMES, CLIP, edition=1)
    memory = edited(memory, ops.SetBox(entity="0", frame=10, box=(1, 2, 30, 40)))
    assert list(shown_by_cvat(exported(memory, "cvat"))["0"]) == list(range(40))
