"""Several processes on one store, and processes that die."""

import json
import signal
import threading

import pytest

from impact_cycle import Session
from impact_cycle.graph_flow.edit_operations import Answer
from tests.support.processes import launch, until
from tests.support.scripted import street_graph

pytestmark = pytest.mark.usefixtures("either_store")


def finished(process):
    out, err = process.communicate()
    assert process.returncode == 0, err
    return json.loads(out)


def killed(process):
    _, err = process.communicate()
    assert process.returncode == -signal.SIGKILL, err
    # A database frees the locks once it has seen the connections close.
    until(lambda: not any(session.store.is_working(session.id) for session in Session.all()))


def test_pause_in_one_process_and_answer_in_another(street_video):
    status = finished(launch("run", street_video, "--json", unsure_of=["car"]))
    assert status["state"] == "waiting"
    question = Session(status["session"]).questions()[-1]
    later = finished(launch("answer", status["session"], question.id, "yes", "--json"))
    assert later["questions"] == status["questions"] - 1


@pytest.mark.parametrize("die_at", [2, 12], ids=["building", "verifying"])
def test_kill_9_in_a_model_call_repeats_no_finished_call(
    world, start, street_video, tmp_path, die_at
):
    killed(launch("run", street_video, die_at=die_at))
    (session,) = Session.all()
    dead = session.status()
    assert dead.state == "failed"
    resumed = session.resume()

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IMPACT_CYCLE_STORE", str(tmp_path / "undisturbed"))
        undisturbed = start()
    assert session.graph() == undisturbed.graph()
    assert 0 < dead.model_calls < resumed.model_calls <= undisturbed.status().model_calls


@pytest.mark.parametrize("count", [1, 4, 7, 9, 11, 12])
def test_kill_9_between_any_two_commits_resumes_to_the_same_graph(
    world, start, street_video, count
):
    killed(launch("run", street_video, die_at_commit=count))
    (session,) = Session.all()
    assert session.resume().state == "done"
    assert Session(session.id).graph() == start().graph()


@pytest.mark.parametrize("count", [1, 2, 6])
def test_kill_9_during_an_answer_loses_none_that_was_stored(world, start, count):
    world.model.unsure_of = {"car"}
    session = start(street_graph(car="bus"))
    session.answer("q-c5", "yes")
    killed(launch("answer", session.id, "q-c6", "car", die_at_commit=count))
    stored = session.memory.claims["c6"].locked
    assert stored == (count >= 2)
    session.resume()
    claims = Session(session.id).memory.claims
    assert (claims["c5"].locked, claims["c6"].value) == (True, "car" if stored else "bus")
    assert not session.memory.due_claims()


def test_processes_that_answer_at_once_lose_nothing(waiting):
    answers = [("q-c2", "no"), ("q-c6", "airplane"), ("q-c7", "red"), ("q-c7", "black")]
    processes = [launch("answer", waiting.id, *answer) for answer in answers]
    errors = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes[:2]] == [0, 0], errors
    assert sorted(process.returncode for process in processes[2:]) == [0, 2], errors
    claims = waiting.memory.claims
    assert [claims[key].locked for key in ("c2", "c6", "c7")] == [True] * 3
    assert claims["c7"].value == ("red" if processes[2].returncode == 0 else "black")
    assert waiting.status().state == "waiting"


def test_threads_that_answer_at_once_lose_nothing(waiting):
    def answer(question):
        Session(waiting.id).answer(question.id, "no" if question.claim in ("c2", "c4") else "yes")

    threads = [threading.Thread(target=answer, args=(q,)) for q in waiting.questions()]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert [claim.locked for claim in waiting.memory.claims.values()] == [True] * 9
    assert {question.id for question in waiting.questions()} == {"q-c2-what", "q-c4-what"}


def test_a_person_does_not_wait_for_a_model(world, start):
    world.model.unsure_of = {"car"}
    session = start(street_graph(car="bus"))
    busy, go_on = threading.Event(), threading.Event()

    def stall(probe):
        busy.set()
        go_on.wait(60)

    world.model.before_call = stall
    agents = threading.Thread(target=Session(session.id).answer, args=("q-c6", "car"))
    agents.start()
    assert busy.wait(60)
    status = session.apply(Answer(question="q-c7", value="yes"), wait=False)
    assert (status.state, session.memory.claims["c7"].locked) == ("running", True)
    go_on.set()
    agents.join()
    reopened = Session(session.id)
    assert [reopened.memory.claims[key].locked for key in ("c6", "c7")] == [True, True]
    assert reopened.status().state == "waiting"
    assert "refused" not in {entry.operation for entry in reopened.log()}
