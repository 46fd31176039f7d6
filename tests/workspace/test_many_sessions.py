"""Listing, exporting and reviewing many sessions at once."""

import csv
import io
import json
import shutil
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from impact_cycle import Session, Workspace
from impact_cycle.formats.annotations import read_graph
from impact_cycle.review.app import create_app
from impact_cycle.storage.store import Store
from impact_cycle.workspace import summaries
from impact_cycle.workspace.reader import Reader
from tests.support.scripted import street_graph, write_json


@pytest.fixture
def at(start, street_video, tmp_path):
    """A waiting session of the street, under another name."""

    def at(name, graph=None):
        (video := tmp_path / "videos" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(street_video, video)
        return start(graph or street_graph(), video=video, backend="none")

    return at


def files_in(folder):
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file())


def test_lists_read_no_memory_that_has_not_moved(either_store, cli, at, monkeypatch):
    sessions = [at("a.mp4"), at("b.mp4")]
    sessions[0].record({"op": "accept", "claim": "c1"})
    latest, read = Reader.latest, []
    monkeypatch.setattr(Reader, "latest", lambda own: read.append(own._session) or latest(own))
    for _ in range(2):
        listed = cli("sessions", "--json").json()
        assert Workspace().queue(3)[:2] == (17, 2)
    assert read == [sessions[0].id]
    assert listed == [session.status().to_json() for session in reversed(sessions)]
    Store().execute("UPDATE summaries SET summary = '{}'")
    assert cli("sessions", "--json").json() == listed


def test_one_queue_has_the_most_useful_question_first(either_store, world, start, monkeypatch):
    monkeypatch.setattr(summaries, "LEADING", 2)
    world.model.unsure_of = {"car", "person"}
    sessions = [start(street_graph()), start(street_graph(car="bus"), backend="none")]
    priorities = {
        f"{session.id}/{question.claim}": session.memory.claims[question.claim].priority
        for session in sessions
        for question in session.questions()
    }
    client = TestClient(create_app(Workspace()), base_url="http://localhost:8765")

    def asked(**query):
        reply = client.get("/api/questions", params={"limit": 50} | query).json()
        assert reply["total"] == len(priorities)
        return [f"{card['session']}/{card['claim']['id']}" for card in reply["cards"]]

    order = sorted(priorities, key=lambda key: -priorities[key])
    assert asked() == order and order != list(priorities)
    assert asked(limit=2) == order[:2]
    assert asked(skipped=order[:3], first=order[5]) == [
        order[5],
        *order[3:5],
        *order[6:],
        *order[:3],
    ]
    sessions.pop(0).delete()
    priorities = {key: 0 for key in order if key.startswith(sessions[0].id)}
    assert asked(first=next(key for key in order if key not in priorities)) == list(priorities)


def test_exports_have_names_that_do_not_collide(cli, at, tmp_path):
    names = ["a/clip.mp4", "b/clip.mp4", "b/CLIP.mov", "twice.mp4", "twice.mp4"]
    sessions = [at(name, street_graph(car=f"car{number}")) for number, name in enumerate(names)]
    Session.create(tmp_path / "videos" / "unread.mp4")
    result = cli("export", "--all", "-o", tmp_path / "out", "--json")
    expected = ["a/clip", "b/clip.mp4", "b/CLIP.mov", *(f"twice.{s.id[:8]}" for s in sessions[3:])]
    assert result.json()["files"] == [f"{tmp_path}/out/{name}.graph.json" for name in expected]
    for name, session in zip(expected, sessions, strict=True):
        written = (tmp_path / "out" / f"{name}.graph.json").read_bytes()
        assert [written] == [*session.export().files.values()]
    assert "unread: all of it" in result.err

    copy = sessions[1].store.working_copy(sessions[1].id)
    for file in (*copy.parent.glob(f"{copy.stem}.*"), Path(sessions[1].memory.footage.source)):
        file.unlink()
    two = sessions[0].id[:8], sessions[1].id
    result = cli("export", *two, "--format", "keyframes", "-o", tmp_path / "frames")
    assert (result.code, "b/clip: the session's working copy is missing" in result.err) == (1, True)
    own = sessions[0].export("keyframes").files
    assert files_in(tmp_path / "frames") == sorted(f"a/clip/{name}" for name in own)


@pytest.mark.parametrize("format", ["coco", "label-studio", "pvsg"])
def test_one_file_says_of_each_video_what_its_own_does(cli, at, tmp_path, format):
    sessions = [at("a.mp4"), at("b.mp4", street_graph(person="dog", car="bus"))]
    assert cli("export", "--all", "--format", format, "-o", tmp_path / "all.json").code == 0
    for session in sessions:
        video = tmp_path / "videos" / session.status().video
        (own,) = session.export(format).save(tmp_path / "own.json")
        assert read_graph(tmp_path / "all.json", video) == read_graph(own, video)


def test_a_file_of_many_videos_comes_back_with_its_own_ids(cli, street_video, tmp_path):
    numbered = list(enumerate("ab", 1))
    for _, name in numbered:
        shutil.copy(street_video, tmp_path / f"{name}.mp4")
    box = {"category_id": 7, "bbox": [1, 2, 30, 40], "track_id": 1}
    original = {
        "info": {"year": 2020},
        "videos": [{"id": n, "name": name} for n, name in numbered],
        "images": [{"id": n, "video_id": n, "frame_id": 0} for n, _ in numbered],
        "annotations": [{"id": n, "image_id": n} | box for n, _ in numbered],
        "categories": [{"id": 7, "name": "dog"}],
    }
    graphs = write_json(tmp_path / "coco.json", original)
    rows = cli("batch", tmp_path, "--graphs", graphs, "--backend", "none", "--json").json()
    everything = "export", "--all", "--format", "coco", "-o", "-"
    assert json.loads((result := cli(*everything)).out) == original
    assert "other videos" not in result.err
    Session(rows[0]["session"]).apply(
        {"op": "set_box", "entity": "1", "frame": 5, "box": [1, 2, 9, 9]}
    )
    edited = json.loads(cli(*everything).out)
    for table in ("images", "annotations"):
        assert [record for record in edited[table] if record["id"] < 3] == original[table]
    (added,) = (record for record in edited["annotations"] if record["id"] >= 3)
    (image,) = (record for record in edited["images"] if record["id"] == added["image_id"])
    assert (image["video_id"], image["frame_id"]) == (1, 5)


def test_one_spreadsheet_names_each_rows_video(cli, at):
    sessions = [at("=a.mp4"), at("b.mp4")]
    rows = list(
        csv.DictReader(io.StringIO(cli("export", "--all", "--format", "csv", "-o", "-").out))
    )
    named = [(row["video"], row["session"]) for row in rows]
    assert named == [("'=a", sessions[0].id)] * 9 + [("b", sessions[1].id)] * 9


def test_exports_that_cannot_be_are_refused(cli, at, tmp_path):
    assert "has no session" in cli("export", "--all").err
    at("a/clip.mp4"), at("b/clip.mp4")
    for options, cause in [
        ([], "or give --all"),
        (["--all", "-o", tmp_path / "one.json"], "holds one video"),
        (["--all", "-o", tmp_path / "one.json", "--format", "pvsg"], "named clip apart"),
    ]:
        result = cli("export", *options)
        assert (result.code, cause in result.err) == (2, True), result.err
    assert not (tmp_path / "one.json").exists()
