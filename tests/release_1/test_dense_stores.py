"""What users stored with release 1 opens whole and goes on, on both databases.

make_stores.py tells what each session went through.
"""

import os
from types import SimpleNamespace

import pytest

from impact_cycle import ImpactCycleError, Session
from tests.release_1.reading import graph_after_rollback, graphs_while_undoing, read_session
from tests.release_1.stores import (
    DENSE,
    lost,
    restore_postgres,
    restore_sqlite,
    said_by_release_1,
    unpacked,
)
from tests.support import postgres

EDITED = ["vidor", "cvat", "built"]
KILLED = ["killed while building", "killed while importing"]


@pytest.fixture
def old(either_store, tmp_path, monkeypatch):
    database = "postgres" if isinstance(either_store, str) else "sqlite"
    if database == "postgres":
        restore_postgres(either_store, tmp_path / "media")
        monkeypatch.setenv("IMPACT_CYCLE_MEDIA", str(tmp_path / "media"))
    else:
        restore_sqlite(either_store)
    said = said_by_release_1(database)
    return SimpleNamespace(
        database=database, said=said, open=lambda name: Session(said[name]["status"]["session"])
    )


def assert_says_the_same(old):
    assert len(Session.all()) == len(old.said)
    for name, then in old.said.items():
        session = old.open(name)
        now = read_session(session) if "graph" in then else {"status": session.status().to_json()}
        assert lost(now, {part: then[part] for part in now}, name) == []


def test_every_session_says_what_it_said(old):
    assert_says_the_same(old)
    for name in EDITED:
        assert old.open(name).export("report").files


def test_where_it_cannot_be_written_it_says_the_same(old, either_store, monkeypatch):
    if old.database == "postgres":
        name = either_store.rpartition("/")[2]
        postgres.sql(either_store, f"ALTER DATABASE {name} SET default_transaction_read_only = on")
    else:
        # Permissions would not stop root.
        monkeypatch.setattr(os, "access", lambda *_: False)
    assert_says_the_same(old)
    session = old.open("vidor")
    with pytest.raises(ImpactCycleError, match="read-only"):
        session.answer(session.questions()[0].id, "yes")
    if old.database == "sqlite":
        assert (either_store / "store.sqlite").read_bytes() == unpacked("store.sqlite")


@pytest.mark.parametrize("name", EDITED)
def test_its_old_edits_can_be_undone_and_rolled_back(old, name):
    session, then = old.open(name), old.said[name]
    assert lost(graphs_while_undoing(session), then["undoing"]) == []
    for revision, graph in then["rollbacks"].items():
        assert lost(graph_after_rollback(session, int(revision)), graph) == []
    assert old.open(name).graph() == session.graph()


def test_its_questions_can_be_answered(old, world):
    session, then = old.open("vidor"), old.said["vidor"]
    for question in then["questions"]:
        session.answer(question["id"], "yes")
    reopened = old.open("vidor")
    locked = {claim.id for claim in reopened.graph().claims if claim.locked}
    assert {question["claim"] for question in then["questions"]} <= locked
    spot_check = reopened.status().spot_check
    assert (spot_check.answered, spot_check.wrong, spot_check.open) == (3, 0, 0)


def test_a_new_edit_changes_one_box_of_an_old_track(old):
    before = old.open("cvat").graph().entities
    edit = {"op": "set_box", "entity": "9", "frame": 300, "box": [228, 98, 312, 162]}
    old.open("cvat").apply(edit, wait=False)
    changed = [
        (entity.id, now.frame, now.box)
        for entity, was in zip(old.open("cvat").graph().entities, before, strict=True)
        for now, then in zip(entity.boxes, was.boxes, strict=True)
        if now != then
    ]
    assert changed == [("9", 300, (228, 98, 312, 162))]


@pytest.mark.parametrize("name", KILLED)
def test_a_killed_run_is_resumed_to_the_end(old, world, name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for source in ("street.mp4", "graph.json"):
        (tmp_path / source).write_bytes(unpacked(source))
    assert old.open(name).status().state == "failed"
    assert old.open(name).resume().state in ("waiting", "done")
    session, earlier = old.open(name), old.said[name].get("log", [])
    assert lost(read_session(session)["log"][: len(earlier)], earlier) == []
    entities = session.graph().entities
    assert sorted(entity.label for entity in entities) == ["bicycle", "car", "person"]
    assert all(e.boxes[0].frame < 100 and e.boxes[-1].frame > 300 for e in entities)


def test_the_stores_name_no_folder():
    for packed in DENSE.glob("*.xz"):
        content = unpacked(packed.stem)
        assert b"/tmp" not in content and b"/tmp".hex().encode() not in content
