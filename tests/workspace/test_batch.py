"""A folder of videos, as folders really are."""

import os
import shutil
import signal

import pytest

from impact_cycle import BackendError, InputError, Session
from impact_cycle.formats import annotations
from impact_cycle.formats.folders import survey
from tests.support.data_sets import write_streets
from tests.support.loopback import Fault, running_provider
from tests.support.processes import launch
from tests.support.scripted import street_graph, write_json


@pytest.fixture
def videos(tmp_path):
    return tmp_path / "videos"


@pytest.fixture
def batch(cli, videos):
    def batch(*options, code=0):
        result = cli("batch", videos, "--json", *options)
        assert result.code == code, result.err
        return {row["file"]: row for row in result.json()}

    return batch


def column(rows, key):
    return [row[key] for row in rows.values()]


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("{}")


def test_a_batch_survives_bad_files_and_skips_what_is_done(cli, world, batch, videos):
    first, second = write_streets(videos / "day 1", 2, frames=10)
    second.rename(videos / os.fsdecode(b"caf\xe9.MOV"))
    (videos / "cut.mp4").write_bytes(first.read_bytes()[:3000])
    (videos / "lost.mp4").symlink_to("nowhere")
    os.mkfifo(videos / "pipe.mp4")
    rows = batch(code=1)
    assert {file: (row["state"], row["error"]) for file, row in rows.items()} == {
        "caf\ufffd.MOV": ("done", None),
        "cut.mp4": ("failed", "the file is cut short or damaged: its index is missing"),
        "day 1/street0.mp4": ("done", None),
        "lost.mp4": ("failed", "no such file"),
        "pipe.mp4": ("failed", "it is a device or a pipe, not a file"),
    }
    asked, again = len(world.model.asked), cli("batch", videos)
    assert (len(world.model.asked), len(Session.all())) == (asked, 2)
    assert "5 file(s): 3 failed, 2 done (2 skipped)" in again.out and "cut short" in again.out
    assert again.err.splitlines()[-1] == "error: 3 of 5 files failed"


def test_a_killed_batch_goes_on_where_it_was(world, batch, start, videos):
    made = write_streets(videos, 2, frames=10)
    process = launch("batch", videos, die_at=3)
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    rows = batch()
    assert (column(rows, "action"), len(Session.all())) == (["resumed", "started"], 2)
    assert Session(rows["street0.mp4"]["session"]).graph() == start(video=made[0]).graph()


def test_a_video_is_known_when_touched_or_moved_and_not_when_changed(cli, batch, start, videos):
    ran, copied, changed = write_streets(videos, 3, frames=2)
    by_hand = start(video=ran, backend="none")
    before = batch("--backend", "none")
    assert before["street0.mp4"]["session"] == by_hand.id
    os.utime(copied)
    (videos / "later").mkdir()
    shutil.copy(copied, videos / "twin.mp4")
    copied.rename(videos / "later" / copied.name)
    write_streets(videos, 1, first=9, frames=2)[0].replace(changed)
    after = batch("--backend", "none")
    assert column(after, "action") == ["skipped", "skipped", "started", "started"]
    assert before["street2.mp4"]["session"][:8] in after["street2.mp4"]["note"]
    assert len(Session.all()) == 5


def test_annotations_are_found_and_their_changes_too(batch, videos, tmp_path):
    write_streets(videos, 3)
    (graphs := tmp_path / "graphs").mkdir()
    write_json(graphs / "street0.json", street_graph())
    write_json(graphs / "STREET1.graph.json", street_graph() | {"video": {"width": 9, "height": 9}})
    options = "--graphs", graphs, "--backend", "none"
    rows = batch(*options, code=1)
    assert column(rows, "state") == ["waiting", "failed", "done"]
    assert "9x9" in rows["street1.mp4"]["error"] and len(Session.all()) == 2
    assert rows["street2.mp4"]["note"] == "it has no annotations"
    write_json(graphs / "STREET1.graph.json", street_graph())
    write_json(graphs / "street2.json", street_graph())
    rows = batch(*options)
    assert column(rows, "action") == ["skipped", "started", "started"]
    assert "the annotations are new" in rows["street2.mp4"]["note"]


def test_one_file_for_many_videos_is_read_once_and_changed_by_video(batch, videos, monkeypatch):
    def write(*labels):
        data = [
            {"video_id": f"street{at}", "objects": [{"object_id": 1, "category": label}]}
            for at, label in enumerate(labels)
        ]
        return write_json(videos / "pvsg.json", {"data": data})

    write_streets(videos, 3, frames=2)
    parse, parsed = annotations.parse_document, []
    monkeypatch.setattr(annotations, "parse_document", lambda *a: parsed.append(1) or parse(*a))
    rows = batch("--graphs", write("dog", "cat", "car"), "--backend", "none")
    labels = [Session(id).graph().entities[0].label for id in column(rows, "session")]
    assert (labels, len(parsed)) == (["dog", "cat", "car"], 1)
    write("dog", "horse", "car")
    rows = batch("--graphs", videos, "--backend", "none")
    assert column(rows, "action") == ["skipped", "started", "skipped"]


def test_an_unusable_backend_stops_the_batch_and_a_spent_budget_does_not(
    cli, batch, videos, monkeypatch
):
    write_streets(videos, 4, frames=2)
    refused = cli("batch", videos, "--backend", "openai")
    assert (refused.code, "OPENAI_API_KEY" in refused.err, Session.all()) == (2, True, [])
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    with running_provider() as provider:
        provider.fault = lambda call: Fault(404, "no such model") if call.model == "typo" else None
        options = "--backend", "openai", "--base-url", provider.urls["openai"], "--model"
        rows = batch(*options, "typo", code=1)
        assert column(rows, "action") == [*["started"] * 3, "not_started"]
        rows = batch(*options, "right", "--max-calls", 0, code=1)
        assert ["budget" in error for error in column(rows, "error")] == [True] * 4
        assert column(batch(*options, "right", "--max-calls", 99), "error") == [None] * 4


def test_local_calls_are_not_taken_for_a_spent_budget(batch, videos, world, monkeypatch):
    def fail(probe):
        raise BackendError("the model does not fit")

    monkeypatch.setattr("impact_cycle.graph_flow.settings.HOSTED_CALLS", 1)
    world.model.before_call = fail
    write_streets(videos, 4, frames=2)
    assert column(batch(code=1), "action") == [*["started"] * 3, "not_started"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "No such file"),
        (["videos/street0.mp4"], "Not a directory"),
        (["empty"], "holds no video or picture"),
        (["videos", "--graphs", "nowhere"], "No such file"),
        (["videos", "--graphs", "empty"], "annotations for none of the videos"),
        (["videos", "--ontology", "cocoa"], "cocoa"),
    ],
)
def test_what_would_fail_every_file_is_refused(cli, videos, monkeypatch, arguments, cause):
    write_streets(videos, 1, frames=2)
    monkeypatch.chdir(videos.parent)
    (videos.parent / "empty").mkdir()
    result = cli("batch", *arguments)
    assert (result.code, result.err.count("\n"), cause in result.err) == (2, 1, True), result.err


def test_which_files_are_taken(tmp_path):
    taken = ["a.MP4", "photo.JPG", "sub/a.mkv"]
    touch(tmp_path, *taken, "._a.MP4", ".trash/b.mp4", "__MACOSX/c.mp4", "notes.txt")
    touch(tmp_path, "a.jpg", "masks/a/0000.png", "store/media/copy.mp4")
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    found = survey(tmp_path, None, [tmp_path / "store"])
    assert found.videos == [tmp_path / name for name in taken]
    assert found.warnings[0].startswith("2 picture(s)")
    assert survey(tmp_path / "masks", None).videos == [tmp_path / "masks/a/0000.png"]


@pytest.mark.parametrize(
    "pairs",
    [
        {"v/clip.mp4": "g/clip.cvat.xml", "v/clip.v2.mp4": "g/clip.v2.json"},
        {"v/clip.mp4": "g/clip.mp4.json", "v/clip.mov": "g/clip.json"},
        {"v/a/clip.mp4": "g/a/clip.json", "v/b/clip.mp4": None},
        {"train/v/1.mp4": "train/g/1.json", "test/v/1.mp4": "test/g/1.json"},
        {"v/My Caf\u00e9.mp4": "g/my_cafe\u0301.JSON", "v/b.mp4": "g/b/annotations.xml"},
    ],
)
def test_which_annotations_are_whose(tmp_path, pairs):
    touch(tmp_path, *pairs, *filter(None, pairs.values()))
    expected = {tmp_path / video: [tmp_path / graph] for video, graph in pairs.items() if graph}
    assert survey(tmp_path, tmp_path).graphs == expected


def test_a_name_inside_a_file_goes_to_one_video(tmp_path):
    def write(name):
        return write_json(tmp_path / "task.json", [{"data": {"video": name}, "annotations": []}])

    touch(tmp_path, "a/clip.mp4", "b/clip.mp4", "b/clip.mov")
    for name in ("b/clip.mp4", "b/clip.mov"):
        assert survey(tmp_path, write(name)).graphs == {tmp_path / name: [tmp_path / "task.json"]}
    with pytest.raises(InputError, match="could be the annotations of"):
        survey(tmp_path, write("clip.mp4"))


def test_annotations_that_are_ambiguous_are_not_guessed_at(batch, videos, tmp_path):
    write_streets(videos, 1, frames=2)
    touch(videos, "street0.json", "street0.xml")
    rows = batch("--graphs", videos, "--backend", "none", code=1)
    assert "2 files could be its annotations" in rows["street0.mp4"]["error"]
    touch(videos, "street0.mov")
    with pytest.raises(InputError, match="could be the annotations of"):
        survey(videos, videos)
