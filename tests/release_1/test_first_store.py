"""tests/stores/1, which release 1 made of itself with its tests/make_store_fixture.py."""

import json
import os
import shutil

import pytest

from impact_cycle import Session
from tests.release_1.reading import read_session
from tests.release_1.stores import STORES, lost

FIXTURE = STORES / "1"


@pytest.mark.parametrize("state", ["waiting", "done"])
def test_it_opens_whole_and_goes_on(world, store, state):
    shutil.copytree(FIXTURE / "store", store)
    then = json.loads((FIXTURE / f"{state}.json").read_bytes())
    session = Session(then["status"]["session"])
    now = read_session(session)
    (now["vidor"],) = now["exports"]["vidor"].values()
    now["questions"] = [[q["id"], q["claim"], q["options"]] for q in now["questions"]]
    if state == "done":
        # Release 1 let the ride span frame 4, whose box was removed. VidOR's reader refuses that.
        ride, *others = then["vidor"]["relation_instances"]
        pieces = [ride | {"end_fid": 4}, ride | {"begin_fid": 5}]
        then["vidor"]["relation_instances"] = [*pieces, *others]
    assert lost(now, then) == []
    assert session.resume().state == state and session.export("report").files
    for _ in range(20):
        for question in session.questions()[:1]:
            session.answer(question.id, "yes")
    revision, graph = session.status().revision, session.graph()
    assert session.apply({"op": "rewrite", "claim": "c2", "value": "dog"}).revision > revision
    assert session.apply({"op": "undo"}).state == "done" and session.graph() == graph


def test_it_is_listed_where_it_cannot_be_written(cli, store, monkeypatch):
    shutil.copytree(FIXTURE / "store", store)
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert {status["state"] for status in cli("sessions", "--json").json()} == {"waiting", "done"}
    assert (store / "store.sqlite").read_bytes() == (FIXTURE / "store/store.sqlite").read_bytes()
