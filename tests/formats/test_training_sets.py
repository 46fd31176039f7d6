"""Sets to train on, read back with supervision and pycocotools."""

import errno
import io
import json
import shutil
import zipfile
from pathlib import Path

import cv2
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from pycocotools.coco import COCO

from impact_cycle import ImpactCycleError, InputError, Workspace
from impact_cycle.formats import training
from impact_cycle.formats.training import split
from impact_cycle.video import working_copy
from tests.review.test_review_api import client_for
from tests.support.exporting import accept, session_of, thing, wedge
from tests.support.videos import number_on

BOX = (100, 70, 140, 90)
ODD_NAMES = ["1e3", "no", 'a: "b" #c', "../犬 🐕"]


def frames_in(export):
    return [int(name[-10:-4]) for name in export.contents if name.endswith(".jpg")]


def test_supervision_reads_the_exact_frames_and_their_boxes(tmp_path):
    import supervision

    things = [thing(at, name, range(12)) for at, name in enumerate(ODD_NAMES)]
    things[0] = thing(0, "1e3", range(12), (140, 70, 170, 90))
    session = session_of(tmp_path / ".my *clip.mp4", *things)
    session.export("yolo", step=5).save(folder := tmp_path / "set")
    found = supervision.DetectionDataset.from_yolo(
        str(folder / "images/train"), str(folder / "labels/train"), str(folder / "data.yaml")
    )
    assert found.classes == sorted(ODD_NAMES)
    assert [Path(path).name for path in sorted(found.image_paths)] == [
        f"my_clip_{frame:06}.jpg" for frame in (0, 5, 10)
    ]
    for path, picture, boxes in found:
        assert number_on(picture[..., ::-1]) == int(path[-10:-4])
        assert [found.classes[number] for number in boxes.class_id] == ODD_NAMES
        assert boxes.xyxy[:2].ravel() == pytest.approx([140, 70, 160, 90, *BOX], abs=0.01)


def test_many_videos_share_one_class_list_and_no_video_is_on_both_sides(cli, tmp_path):
    masked = thing("e1", "dog", range(4), mask=wedge(BOX).to_json())
    session_of(tmp_path / "a" / "clip.mp4", masked, frames=4)
    session_of(tmp_path / "b" / "clip.mp4", thing("e1", "cat", range(5)), frames=5)
    shutil.copy(tmp_path / "a" / "clip.mp4", tmp_path / "copy.mp4")
    session_of(tmp_path / "copy.mp4", masked)
    done = cli("export", "--all", "--format", "coco", "--pictures", "-o", tmp_path / "set")
    assert done.code == 0 and " in train, " in done.out
    sides = {}
    for side in ("train", "val"):
        coco = COCO(tmp_path / "set" / "annotations" / f"instances_{side}.json")
        assert [category["name"] for category in coco.cats.values()] == ["cat", "dog"]
        sides[side] = sorted(video["name"] for video in coco.dataset["videos"])
        for record in coco.anns.values():
            image = coco.imgs[record["image_id"]]
            picture = cv2.imread(str(tmp_path / "set" / "images" / side / image["file_name"]))
            assert number_on(picture[..., ::-1]) == image["frame_id"]
            assert record["bbox"] == [100, 70, 40, 20]
            if coco.cats[record["category_id"]]["name"] == "dog":
                assert (coco.annToMask(record) == wedge(BOX).bitmap()).all()
    assert sorted(sides.values()) == [["a_clip", "copy"], ["b_clip"]]
    sent = client_for().get(
        f"/api/sessions/{Workspace().sessions()[0].id}/export",
        params={"format": "yolo", "everything": True, "step": 9},
    )
    archive = zipfile.ZipFile(io.BytesIO(sent.content))
    assert yaml.safe_load(archive.read("data.yaml"))["val"] == "images/val"
    in_val = [Path(name).stem[:-7] for name in archive.namelist() if "images/val" in name]
    assert sorted(in_val) == sides["val"]


@given(st.lists(st.floats(0, 1, exclude_max=True), min_size=1), st.floats(0.01, 0.99))
def test_a_further_video_moves_none_once_both_sides_have_their_own(draws, share):
    before = split(dict(enumerate(draws)), share)
    assert set(before.values()) == ({"train", "val"} if len(set(draws)) > 1 else {"train"})
    if min(draws) < share <= max(draws):
        assert split(dict(enumerate([*draws, 0, 0.999])), share).items() >= before.items()


def test_a_picture_that_shows_something_undecided_is_left_out_whole(tmp_path):
    things = thing("a", "dog", range(12)), thing("b", "cat", range(3, 6), (5, 70, 30, 90))
    near = {"id": "r1", "subject": "a", "predicate": "near", "object": "b", "start": 3, "end": 5}
    session = session_of(tmp_path / "clip.mp4", *things, relations=[near])
    with pytest.raises(InputError, match="every labelled picture shows something undecided"):
        session.export("yolo", accepted_only=True)
    accept(session, "a")
    kept = session.export("yolo", accepted_only=True)
    assert frames_in(kept) == [0, 1, 2, 6, 7, 8, 9, 10, 11]
    assert any(note.startswith("3 picture(s) that show something") for note in kept.left_out)
    assert frames_in(session.export("yolo", accepted_only=True, step=4)) == [0, 6, 8]
    (content,) = session.export("json", accepted_only=True).files.values()
    graph = json.loads(content)
    assert ([e["id"] for e in graph["entities"]], graph["relations"]) == (["a"], [])
    assert {(claim["about"], claim["status"]) for claim in graph["claims"]} == {("a", "accepted")}


def test_so_is_a_picture_on_which_a_box_is_in_doubt(tmp_path):
    dog = thing("a", "dog", range(12))
    dog["boxes"][6]["box"] = 10, 10, 50, 30
    accept(session := session_of(tmp_path / "clip.mp4", dog, check_tracks=True), "a")
    assert "box" in [question.kind for question in session.questions()]
    kept = frames_in(session.export("yolo", accepted_only=True))
    assert 6 not in kept and {0, 11} <= set(kept)


def test_a_frame_that_nobody_labelled_is_no_picture(tmp_path):
    sparse = session_of(tmp_path / "clip.mp4", thing("a", "dog", [1, 5, 9]))
    assert frames_in(sparse.export("yolo")) == [1, 5, 9]
    dense = session_of(tmp_path / "clip.mp4", thing("a", "dog", [3, 4, 5, 7, 8])).export("yolo")
    assert frames_in(dense) == [3, 4, 5, 6, 7, 8]
    assert dense.contents["labels/train/clip_000006.txt"] == b""


def test_a_data_set_is_written_whole_and_replaces_nothing(tmp_path, monkeypatch):
    session = session_of(tmp_path / "clip.mp4", thing("a", "dog", range(12)))
    (own := tmp_path / "out" / "labels").mkdir(parents=True)
    with pytest.raises(InputError, match="labels is already there"):
        session.export("yolo").save(own.parent)
    assert list(own.parent.rglob("*")) == [own]
    with pytest.raises(InputError, match="the session's own video"):
        session.export("video").save(tmp_path / "clip.mp4")

    def full(picture):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(training, "to_jpeg", full)
    with pytest.raises(ImpactCycleError, match="new: No space left on device"):
        session.export("yolo").save(own / "new")
    assert not list(own.iterdir())
    monkeypatch.setattr(working_copy, "find_source", lambda *_: None)
    monkeypatch.setattr(working_copy.WorkingCopy, "why_not_exact", lambda _: "It is gone")
    with pytest.raises(ImpactCycleError, match="needs the video's own frames"):
        session.export("yolo")


@pytest.mark.parametrize(
    ("format", "options", "cause"),
    [
        ("coco", {"step": 2}, "--step needs --pictures"),
        ("csv", {"accepted_only": True}, "--accepted-only does not apply"),
        ("yolo", {"step": 0}, "step: Input should be greater than 0"),
        ("yolo", {"split": 20}, "split: Input should be less than 1"),
        ("yolo", {"stride": 2}, "stride: Extra"),
    ],
)
def test_an_option_that_cannot_count_is_refused(format, options, cause, street_video):
    with pytest.raises(InputError, match=cause):
        Workspace().create(street_video).export(format, **options)
