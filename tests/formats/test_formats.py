"""What each format means, and how a file is told from another and matched to its video."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from impact_cycle import InputError, Session
from impact_cycle.formats.annotations import holds_video, read_graph
from impact_cycle.memory import operations as ops
from impact_cycle.memory.projection import scene_graph
from impact_cycle.workspace.export import export
from tests.support import annotated
from tests.support.annotated import (
    SAMPLES,
    edited,
    exported,
    footage,
    imported,
    left_out,
    parsed,
    saved,
    tracks,
    warnings,
)
from tests.support.scripted import street_graph


def relations(memory):
    return [
        (r.subject, r.predicate, r.object, r.start, r.end) for r in scene_graph(memory).relations
    ]


@pytest.mark.parametrize("format", SAMPLES)
def test_a_file_goes_in_and_comes_back_through_the_command_line(
    cli, street_video, tmp_path, format
):
    path = saved(tmp_path / "labels.dat", SAMPLES[format]())
    session = cli("run", street_video, "--graph", path, "--backend", "none", "--json").json()
    original = path.read_bytes()
    path.unlink()
    assert session["state"] == "waiting"
    cli("export", session["session"], "--format", format, "-o", tmp_path / "back")
    assert parsed((tmp_path / "back").read_bytes()) == parsed(original)
    assert cli("export", session["session"], "--format", format, "--json").json()


def test_vidor_ends_a_relation_before_end_fid(load):
    memory = load(annotated.vidor())
    assert relations(memory)[0] == ("0", "ride", "7", 2, 9)
    assert (tracks(memory)["0"][11], warnings(memory)) == ((52, 40, 92, 104), "")


def test_vidor_gets_a_relation_only_where_both_ends_have_a_box(load):
    memory = edited(
        load(annotated.vidor()),
        ops.RemoveBox(entity="7", frame=5),
        ops.SetSpan(relation="r2", start=8, end=30),
    )
    spans = [
        relation[1:2] + relation[3:] for relation in relations(load(exported(memory, "vidor")))
    ]
    assert spans == [("ride", 2, 4), ("above", 8, 11), ("ride", 6, 9)]
    assert "an end has no box, which VidOR does not allow, of: r1, r2" in left_out(memory, "vidor")


def test_a_sparse_graph_is_filled_in_for_vidor_and_stays_sparse_as_json(load):
    memory = edited(load(annotated.bundle()), ops.SetBox(entity="b", frame=7, box=(1, 2, 30, 40)))
    back = load(exported(memory, "vidor"))
    assert [list(boxes) for boxes in tracks(back).values()] == [list(range(3, 24))] * 2
    assert [relation[3:] for relation in relations(back)] == [(3, 13), (23, 23)]
    assert list(tracks(load(exported(memory, "json")))["b"]) == [3, 7, 13, 23]


def test_a_relation_that_the_constructor_found_keeps_its_span_in_vidor(world, start, load):
    session = start()
    back = load(exported(session.memory, "vidor"))
    assert relations(back) and "no box" not in left_out(session.memory, "vidor")
    assert [r[3:] for r in relations(back)] == [r[3:] for r in relations(session.memory)]


def test_pvsg_counts_five_frames_a_second(load):
    assert [span[3:] for span in relations(load(annotated.pvsg()))] == [(0, 14), (30, 49), (15, 19)]
    at_five = load(annotated.pvsg(), footage(frames=10, rate=5))
    assert [span[3:] for span in relations(at_five)] == [(0, 2), (6, 9), (3, 3)]
    assert "holding" in at_five.ontology.predicates


def test_pvsg_takes_boxes_from_masks(load, tmp_path):
    folder = tmp_path / "vidor" / "masks" / "0001_street"
    folder.mkdir(parents=True)
    for index in (0, 3):
        mask = np.zeros((180, 320), np.uint8)
        mask[40:104, 30 + index : 70], mask[170:, 300:] = 7, 9
        image = Image.fromarray(mask)
        image.putpalette(range(256))
        image.save(folder / f"{index:04}.png")
    memory = load(annotated.pvsg())
    assert tracks(memory) == {"1": {}, "7": {0: (30, 40, 70, 104), 15: (33, 40, 70, 104)}}
    assert "does not list: 9" in warnings(memory) and "no box is given for: 1" in warnings(memory)
    Image.new("L", (64, 36)).save(folder / "0001.png")
    with pytest.raises(InputError, match=r"0001\.png: the mask is 64x36"):
        load(annotated.pvsg())


def test_cvat_ends_a_track_before_its_outside_box_and_checks_steady_attributes(load):
    memory = load(annotated.cvat())
    assert list(tracks(memory)["7"]) == list(range(2, 10))
    assert [(a.name, a.value) for a in scene_graph(memory).entities[0].attributes] == [
        ("color", "red")
    ]
    assert warnings(memory).endswith("not checked: moving")


@pytest.mark.parametrize(
    ("shape", "box"),
    [
        ('polygon points="10,20;50,25;30,60"', (10, 20, 50, 60)),
        ('ellipse cx="30" cy="40" rx="20" ry="10"', (10, 30, 50, 50)),
        ('mask rle="0, 4" left="10" top="20" width="2" height="2"', (10, 20, 12, 22)),
        ('box xtl="10" ytl="30" xbr="50" ybr="50" rotation="90"', (20, 20, 40, 60)),
    ],
)
def test_cvat_shapes_are_checked_by_their_box_and_come_back(load, shape, box):
    text = f'<annotations><track label="dog"><{shape} frame="4" outside="0"/></track></annotations>'
    memory = load(text)
    assert tracks(memory) == {"0": {4: box}}
    assert parsed(exported(memory, "cvat")) == parsed(text.encode())


def test_a_cvat_project_counts_frames_on_from_task_to_task(load):
    tasks = "".join(
        f"<task><id>{key}</id><size>30</size><start_frame>0</start_frame><source>{name}</source></task>"
        for key, name in ((4, "other.mp4"), (5, "street.mp4"))
    )
    found = "".join(
        f'<track id="{key}" task_id="{key}" label="dog">'
        f'<box frame="{frame}" outside="0" xtl="1" ytl="2" xbr="3" ybr="4"/></track>'
        for key, frame in ((4, 2), (5, 33))
    )
    text = (
        f"<annotations><meta><project><tasks>{tasks}</tasks></project></meta>{found}</annotations>"
    )
    assert tracks(load(text)) == {"5": {3: (1, 2, 3, 4)}}


def test_cvat_zipped_is_the_same_as_bare(load, tmp_path):
    with zipfile.ZipFile(tmp_path / "task.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("annotations.xml", annotated.cvat())
        archive.writestr("__MACOSX/._annotations.xml", b"\0")
        archive.writestr("images/frame_000000.PNG", b"\0")
    assert scene_graph(imported(tmp_path / "task.zip")) == scene_graph(load(annotated.cvat()))


def test_label_studio_fills_in_between_keys_and_shows_the_last(load):
    memory = load(annotated.label_studio())
    boxes = tracks(memory)["aB3"]
    assert list(boxes) == list(range(11))
    assert (boxes[0], boxes[5]) == ((32, 45, 72, 135), (48, 45, 88, 135))
    assert relations(memory) == [("aB3", "ride", "7", 0, 10), ("aB3", "above", "7", 0, 10)]


@pytest.mark.parametrize(("rate", "last"), [(24, 25), (60, 10), (10, 60)])
def test_label_studio_frames_are_converted_through_time(load, rate, last):
    document = annotated.label_studio(rate)
    memory = load(document, footage(frames=120, rate=60))
    assert max(tracks(memory)["7"]) == last
    assert parsed(exported(memory, "label-studio")) == document


def test_a_label_studio_track_that_is_not_ended_lasts_to_the_end(load):
    document = annotated.label_studio()
    document[0]["annotations"][0]["result"][0]["value"]["sequence"][1]["enabled"] = True
    assert max(tracks(load(document))["aB3"]) == 49


def test_coco_boxes_have_a_width_and_a_height(load):
    assert tracks(load(annotated.coco()))["7"][3] == (33.1, 40.2, 73.4, 104.2)


def test_a_picture_is_picked_from_coco_by_name(load):
    document = annotated.coco() | {"videos": None}
    memory = load(document, footage("000004.JPG", frames=1))
    assert tracks(memory) == dict.fromkeys(["0", "7"], {0: (34.1, 40.2, 74.4, 104.2)})  # noqa: RUF024
    assert parsed(exported(memory, "coco"))["annotations"] == document["annotations"][2:4]
    assert "the 4 other" in export(memory, Path(), "coco").left_out[0]


def test_the_bundle_becomes_tracks_and_spans(load):
    memory = load(annotated.bundle())
    person, bicycle = scene_graph(memory).entities
    assert (person.label, person.score, len(bicycle.attributes)) == ("person", 0.9, 1)
    assert tracks(memory)["t1"][13] == (43, 40, 83, 104)
    assert relations(memory) == [("t1", "ride", "b", 3, 13), ("t1", "hold", "b", 23, 23)]


def test_the_name_picks_one_of_many_videos(street_video, tmp_path):
    path = saved(tmp_path / "pvsg.json", annotated.pvsg("0002_high_street", "0003_park"))
    assert holds_video(path, street_video) and not holds_video(path, Path("lane.mp4"))
    assert read_graph(path, street_video).relations[1].end == 49
    with pytest.raises(InputError, match=r"none of its 3 .* named lane\.mp4: it holds 0002_high"):
        imported(path, footage("lane.mp4"))
    with pytest.raises(InputError, match="2 of its videos could be"):
        imported(saved(path, annotated.pvsg("0002_street")))


def test_the_only_video_is_taken_under_another_name_with_a_warning(load):
    assert "named street" in warnings(load(annotated.vidor(), footage("renamed.mp4")))


@pytest.mark.parametrize(
    ("format", "omissions"),
    [
        ("vidor", ["attributes of: car", "person becomes 1"]),
        ("pvsg", ["boxes", "attributes of: car"]),
        ("cvat", ["relations: r1, r2"]),
        ("label-studio", ["spans of: r1", 'frameRate="25"']),
        ("coco", ["relations: r1, r2", "attributes of: car"]),
    ],
)
def test_an_export_says_what_it_left_out(load, format, omissions):
    graph = street_graph()
    graph["relations"][0]["end"] = 20
    said = left_out(load(graph), format)
    assert [omission for omission in omissions if omission not in said] == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"width": 640, "height": 480}, "640x480, but the video is 320x180"),
        ({"width": 180, "height": 320}, "when it is shown upright"),
        ({"subject/objects": [{"tid": 0, "category": "adult"}]}, "box for '7', which is no entity"),
        ({"trajectories": [], "subject/objects": []}, "r1 names '0', which is no entity"),
        ({"trajectories": [[{"tid": 0}]]}, "trajectories.0.0.bbox: Field required"),
    ],
)
def test_annotations_that_cannot_be_used_are_refused_by_name(load, change, cause):
    with pytest.raises(InputError, match=cause):
        load(annotated.vidor() | change)


def test_what_lies_past_the_end_is_named_kept_and_not_judged(world, start):
    graph = street_graph()
    late = {"id": "late", "label": "dog", "boxes": [{"frame": 70, "box": [0, 0, 400, 50]}]}
    graph["entities"].append(late | {"attributes": []})
    graph["relations"][0]["end"] = 80
    session = start(graph | {"keyframes": [{"frame": 10}, {"frame": 60}], "video": {"frames": 90}})
    said = "\n".join(session.status().warnings)
    for named in ("late to frame 70", "r1 to frame 80", "used: 60", "for: late", "for 90 frames"):
        assert named in said
    back = json.loads(exported(session.memory, "json"))
    assert (back["entities"], back["relations"]) == (graph["entities"], graph["relations"])
    assert {claim.status for claim in session.memory.claims_on("late")} == {"unverified"}
    assert Session(session.id).export("report").files


def test_shared_files_as_published_come_back(shared_data):
    for name, format, video in [
        ("vidor/3598080384.json", "vidor", footage("3598080384.mp4", 640, 480, 368)),
        ("vidor/11566930393.json", "vidor", footage("11566930393.mp4", 640, 480, 872, 29.97)),
        ("vidvrd/ILSVRC2015_train_00066007.json", "vidor", footage("v.mp4", 1280, 720, 348)),
        ("cvat/jaad_video_0001.xml", "cvat", footage("video_0001.mp4", 1920, 1080, 600, 30)),
        ("cvat/jaad_video_0013.xml", "cvat", footage("video_0013.mp4", 1920, 1080, 150, 30)),
        ("cvat/datumaro_for_video.xml", "cvat", footage("t.mp4", 25, 20, 20)),
        ("label_studio/dagshub_sample_task.json", "label-studio", footage("v", 1920, 1080, 9, 30)),
        ("label_studio/opossum_snow_short_1.json", "label-studio", footage(frames=35, rate=29.97)),
    ]:
        path = shared_data / "formats" / name
        assert parsed(exported(imported(path, video), format)) == parsed(path.read_bytes()), name


def test_shared_files_of_many_videos_give_back_each_part(shared_data):
    path = shared_data / "formats/coco/instances_val2017.json"
    whole = parsed(path.read_bytes())
    for image in whole["images"][::10]:
        picture = footage(image["file_name"], image["width"], image["height"], 1)
        own = [record for record in whole["annotations"] if record["image_id"] == image["id"]]
        back = parsed(exported(imported(path, picture), "coco"))
        assert back == whole | {"images": [image], "annotations": own}
    path = shared_data / "formats/pvsg/pvsg.json"
    for video in parsed(path.read_bytes())["data"][::40]:
        meta = video["meta"]
        clip = footage(
            video["video_id"], meta["width"], meta["height"], meta["num_frames"] * 6, 29.97
        )
        assert parsed(exported(imported(path, clip), "pvsg"))["data"] == [video]


def test_shared_annotations_meet_their_own_videos(shared_data):
    folder = shared_data / "formats"
    graph = read_graph(folder / "pvsg/pvsg.json", shared_data / "vidor/4591061010.mp4")
    assert (graph.relations[-1].start, graph.relations[-1].end) == (0, 743)
    opossum = folder / "label_studio/opossum_snow_short"
    graph = read_graph(Path(f"{opossum}_1.json"), opossum.with_suffix(".mp4"))
    assert [seen.frame for seen in graph.entities[-1].boxes] == [32, 33, 34]
