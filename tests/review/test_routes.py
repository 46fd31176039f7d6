"""What the page reads besides the claims: boxes, search, values, loans and names."""

import pytest
from fastapi.testclient import TestClient

from impact_cycle import edits
from impact_cycle.memory.claims import Claim
from impact_cycle.review.app import create_app
from impact_cycle.review.loops import loop_boxes
from impact_cycle.review.scene import scene_of
from impact_cycle.video import working_copy
from impact_cycle.workspace import Workspace
from tests.memory.test_decisions_kept import edited, pair, relation
from tests.support.memories import built
from tests.support.scripted import street_graph

BROWSER = {"Accept": "text/html,*/*"}


@pytest.fixture
def client():
    return TestClient(create_app(Workspace()), base_url="http://localhost")


def read(client, session, path, **query):
    reply = client.get(f"/api/sessions/{session.id}/{path}", params=query)
    assert reply.is_success, reply.text
    return reply.json()


def track(id, label, frames, **more):
    boxes = [{"frame": frame, "box": [frame, 10, frame + 30, 60]} for frame in frames]
    return {"id": id, "label": label, "boxes": boxes, **more}


def test_a_gap_in_a_dense_track_has_no_box(client, start):
    session = start({"entities": [track("a", "dog", [*range(5), *range(9, 30)])]}, backend="none")
    session.apply(edits.RemoveBox(entity="a", frame=11))
    window = read(client, session, "boxes", start=3, frames=10)["tracks"]["a"]
    assert window == [[f, [f, 10, f + 30, 60], True] for f in (3, 4, 9, 10, 12)]
    (entity,) = read(client, session, "scene", boxes=False)["entities"]
    assert (entity["runs"], entity["boxes"]) == ([[0, 4], [9, 10], [12, 29]], [])
    assert read(client, session, "scene")["entities"][0]["boxes"][0] == [0, 0, 10, 30, 60]


def test_a_sparse_track_is_filled_in_from_boxes_outside_the_window(client, start):
    session = start({"entities": [track("a", "dog", range(0, 50, 10))]}, backend="none")
    window = read(client, session, "boxes", start=12, frames=2)["tracks"]["a"]
    assert window == [[12, [12, 10, 42, 60], False], [13, [13, 10, 43, 60], False]]
    assert read(client, session, "boxes", start=40, frames=9)["tracks"]["a"][-1][0] == 40


def test_search_finds_a_track_by_any_of_its_names(client, start):
    own_id = [{"name": "old_id", "value": "0_1_2b"}]
    entities = [track(id, "toy", [0]) for id in ("1", "11", "e2", "e21")]
    entities += [track("7", "child", [0], attributes=own_id)]
    session = start({"entities": entities}, backend="none", method={"check_tracks": False})
    for text, wanted in {
        "toy 1": {"1"},
        " Toy  11": {"11"},
        "1": {"1"},
        "e2": {"e2"},
        "0_1_2b": {"7"},
        "track 7": {"7"},
        "chi": {"7"},
        "toy": {"1", "11", "e2", "e21"},
        "c1": {"1"},
        "toy 7": set(),
    }.items():
        found = read(client, session, "search", text=text)["claims"]
        assert {session.memory.claims[key].about for key in found} == wanted, text


def test_a_synonym_means_its_label_and_a_wider_word_does_not(client, start):
    session = start(street_graph(), backend="none", ontology="coco")
    labels = {value["value"]: value for value in read(client, session, "values", claim="c6")}
    assert labels["bicycle"]["synonyms"] == ["bike"]
    assert (labels["handbag"]["synonyms"], labels["handbag"]["related"]) == (["purse"], ["bag"])
    assert next(iter(labels)) == session.memory.claims["c6"].candidates[0]
    predicates = {
        value["value"]: value for value in read(client, session, "values", of="predicates")
    }
    assert "riding" in predicates["ride"]["synonyms"]


def test_two_reviewers_are_lent_different_questions(client, waiting):
    def borrow(reviewer, **more):
        sent = {"reviewer": reviewer, "session": waiting.id, "first": None} | more
        hand = client.post("/api/loans", json=sent).json()
        return hand, [card["claim"]["id"] for card in hand["cards"]]

    (_, ada), (hand, ben) = borrow("ada"), borrow("ben")
    assert (len({*ada, *ben}), hand["total"], hand["with_others"]) == (8, 9, 4)
    hand, later = borrow("ada", answering=[f"{waiting.id}/{ada[0]}"])
    assert (hand["total"], len(later), {ada[0], *ben} & {*later}) == (8, 4, set())
    assert borrow("cleo")[1] == []
    client.post("/api/loans/return", json={"reviewer": "ben"})
    assert {*borrow("cleo")[1]} == {*ben}


@pytest.mark.parametrize(
    ("options", "certain"),
    [({}, False), ({"supervisor": "Ada"}, True), ({"supervisor": "Ada", "token": "t" * 16}, False)],
)
def test_the_name_is_certain_only_if_it_was_given_for_one_person(options, certain):
    client = TestClient(create_app(Workspace(), **options), base_url="http://localhost")
    reply = client.get("/api/reviewer", headers={"Authorization": f"Bearer {'t' * 16}"})
    assert reply.json()["certain"] is certain


def test_a_refusal_is_a_page_for_a_browser_and_json_for_a_program(client):
    assert "nothing at this address" in client.get("/nowhere").json()["detail"]
    page = client.get("/api/sessions/<b>x", headers=BROWSER)
    assert (page.status_code, page.headers["content-type"]) == (404, "text/html; charset=utf-8")
    assert "&lt;b&gt;x" in page.text


def test_every_download_bears_the_videos_name(client, waiting):
    for format in ("json", "keyframes"):
        reply = client.get(f"/api/sessions/{waiting.id}/export", params={"format": format})
        assert "''street." in reply.headers["Content-Disposition"]


def test_without_the_video_no_other_frame_passes_for_the_exact_one(client, waiting, monkeypatch):
    monkeypatch.setattr(working_copy, "find_source", lambda *_: None)
    frames = f"/api/sessions/{waiting.id}/frames"
    assert "a few frames a second" in read(client, waiting, "setting")["film"]["why_not_exact"]
    assert client.get(f"{frames}/7").content == client.get(f"{frames}/5?exact=true").content
    assert "frame 7 cannot be shown" in client.get(f"{frames}/7?exact=true").json()["detail"]


@pytest.mark.parametrize(("place", "frames"), [(0, [0, 5, 10, 15, 20]), (1, [25, 30, 35, 40, 45])])
def test_a_loop_leads_away_from_the_frames_in_doubt(place, frames):
    memory = built({"entities": [track("a", "dog", range(48))]})
    seen = [{"entity": "a", "frame": frame, "box": (0, 0, 9, 9)} for frame in (21, 23)]
    claim = Claim(id="d", type="identity", about="a", value="yes", sightings=seen)
    assert list(loop_boxes(memory, claim, place)) == frames


def test_the_changes_since_a_revision_bring_its_scene_up_to_date():
    def tables(scene):
        return {t: {row.id: row for row in getattr(scene, t)} for t in scene.gone}

    memory = pair(relation("r", "a", "b"))
    for edit in (
        edits.Rewrite(claim="c2", value="cat"),
        edits.Reverse(relation="r"),
        edits.Reject(claim="c4"),
        edits.Undo(),
        edits.Split(entity="a", frame=5),
        edits.Undo(),
        edits.Trim(entity="b", start=11, end=14),
        edits.Merge(entity="b", into="a"),
    ):
        known, since, memory = tables(scene_of(memory)), memory.revision, edited(memory, edit)
        changes = scene_of(memory, since=since)
        assert "x" not in tables(changes)["entities"]
        for table, rows in tables(changes).items():
            kept = {k: row for k, row in known[table].items() if k not in changes.gone[table]}
            assert kept | rows == tables(scene_of(memory))[table], edit
