"""What an undo or a roll-back says, and the state that it leaves."""

from impact_cycle import Session, Workspace, edits
from tests.support.scripted import street_graph


def undone(result):
    return [(step["revision"], step["actor"]) for step in result.json()["undone"]]


def test_undo_says_what_it_undid_and_whose_it_was(cli, waiting):
    first = waiting.record(edits.Accept(claim="c1"), supervisor="ana")
    waiting.apply(edits.Reject(claim="c8"), supervisor="bo")
    told = cli("undo", waiting.id, "--supervisor", "ana").out
    assert "bo rejected “the person person is riding the bicycle bicycle”" in told
    assert "ana" not in told
    assert undone(cli("undo", waiting.id, "--json")) == [(first, "ana")]


def test_one_earlier_edit_is_taken_back(cli, waiting):
    first = waiting.record(edits.Accept(claim="c1"), supervisor="ana")
    waiting.apply(edits.Accept(claim="c5"), supervisor="bo")
    assert undone(cli("undo", waiting.id, "--revision", first, "--json")) == [(first, "ana")]
    assert [waiting.memory.claims[key].locked for key in ("c1", "c5")] == [False, True]


def test_a_roll_back_names_only_the_edits_that_still_stood(cli, waiting):
    start = waiting.status().revision
    made = [waiting.record(edits.Accept(claim=c), supervisor=c) for c in ("c1", "c3", "c5")]
    waiting.apply(edits.Undo())
    back = cli("rollback", waiting.id, start, "--supervisor", "ana", "--json")
    assert undone(back) == [(made[1], "c3"), (made[0], "c1")]
    assert undone(cli("undo", waiting.id, "--json")) == [(back.json()["revision"], "ana")]
    assert undone(cli("rollback", waiting.id, made[0], "--json")) == [(made[1], "c3")]


def test_a_session_rolled_back_to_its_start_is_not_done_and_resumes(cli, world, start):
    session = start(street_graph(car="bus"))
    verified = session.status()
    status = cli("rollback", session.id, 1, "--json").json()
    assert (status["state"], status["claims"]["unverified"]) == ("failed", 9)
    assert "before anything was settled" in status["error"]
    (workspace := Workspace()).background.pick_up()
    workspace.background.wait()
    assert workspace.status(session.id).revision == status["revision"]
    again = cli("resume", session.id, "--json").json()
    assert (again["state"], again["claims"]) == (verified.state, verified.claims)


def test_a_session_rolled_back_to_before_its_objects_is_not_done(cli, world, start):
    session = start()
    verified = session.status()
    assert f"Next: impact-cycle undo {session.id[:8]}" in cli("rollback", session.id, 1).out
    result = cli("resume", session.id)
    assert (result.code, "before anything was found" in result.err) == (1, True)
    assert session.apply(edits.Undo()).claims == verified.claims


def test_an_empty_video_stays_done_when_an_edit_is_undone(start):
    session = start(backend="none")
    session.apply(
        {"op": "add_entity", "label": "dog", "boxes": [{"frame": 0, "box": [1, 1, 9, 9]}]}
    )
    status = session.apply(edits.Undo())
    assert (status.state, "nothing looked for objects" in status.warnings[-1]) == ("done", True)


def test_a_run_that_settles_nothing_says_so(cli, world, start):
    idle = {"verifiers": ["local_grounding"], "local_probes": 0}
    session = start(street_graph() | {"relations": []}, method=idle)
    status = Session(session.id).status()
    assert (status.state, status.claims["unverified"]) == ("done", 7)
    assert any("nothing is settled" in warning for warning in status.warnings)
    assert "7 claim(s) are not verified: impact-cycle verify" in cli("status", session.id).out
