"""Workers on PostgreSQL: the queue, workers that die, and a server that restarts."""

import json
import signal
import threading
from collections import Counter

import pytest

from impact_cycle import Session
from impact_cycle.storage.database import StoreError
from tests.support.data_sets import write_streets
from tests.support.loopback import Fault, running_provider
from tests.support.postgres import PASSWORD, sql
from tests.support.processes import launch, until
from tests.support.scripted import street_graph, write_json

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("postgres_url")]


@pytest.fixture
def workers():
    started = []

    def start(*options, **setup):
        started.append(launch("worker", "--json", *options, **setup))
        return started[-1]

    yield start
    for process in started:
        process.send_signal(signal.SIGKILL)
        process.communicate()


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    with running_provider() as provider:
        provider.options = "--backend", "openai", "--base-url", provider.urls["openai"]
        yield provider


def report(process):
    out, err = process.communicate()
    assert process.returncode == 0 and PASSWORD not in err and "Traceback" not in err, err
    return json.loads(out)


def a_minute_passes(url):
    sql(url, "UPDATE procrastinate_workers SET last_heartbeat = now() - interval '1 minute'")


def work_done(session):
    """Each step that was taken, and all the evidence. Verifiers that resume restate theirs."""
    memory = session.memory
    steps = ((e.actor, e.operation, e.claim) for e in memory.log() if e.operation != "evidence")
    return Counter(steps), {claim: len(memory.evidence_for(claim)) for claim in memory.claims}


def assert_each_finished_once(cli, folder, reference, *options):
    """As the same batch comes out with nothing in its way, in one process on SQLite."""
    expected = cli("batch", folder, *options, "--store", reference, "--json").json()
    found = cli("batch", folder, *options, "--json").json()
    assert [row["action"] for row in found] == ["skipped"] * len(expected)
    for row, plain in zip(found, expected, strict=True):
        session, undisturbed = Session(row["session"]), Session(plain["session"], reference)
        assert row["state"] == plain["state"] != "failed"
        assert session.graph().to_json() == undisturbed.graph().to_json()
        assert work_done(session) == work_done(undisturbed)


def test_batch_queues_and_workers_share_the_videos(cli, world, workers, tmp_path):
    write_streets(tmp_path / "videos", 3, frames=10)
    (tmp_path / "videos" / "broken.mp4").write_text("not a video")
    for action in ("started", "skipped"):
        queued = cli("batch", tmp_path / "videos", "--json")
        assert [row["action"] for row in queued.json()] == ["refused", *[action] * 3]
    assert [(s["state"], s["queued"]) for s in cli("sessions", "--json").json()] == [
        ("running", True)
    ] * 3
    assert cli("sessions").out.count("queued") == 3 and not world.model.asked
    gone, *kept = Session.all()
    gone.delete()
    pair = [workers("--until-empty") for _ in range(2)]
    finished = [session for process in pair for session in report(process)["finished"]]
    assert sorted(finished) == sorted(session.id for session in kept)
    assert [session.status().state for session in Session.all()] == ["done"] * 2


def test_batch_can_wait_and_a_worker_stops_when_asked(cli, world, workers, tmp_path):
    write_streets(tmp_path / "videos", 2, frames=10)
    write_json(tmp_path / "videos" / "street1.json", {"entities": [{"id": "no label"}]})
    process = workers()
    result = cli("batch", tmp_path / "videos", "--graphs", tmp_path / "videos", "--wait", "--json")
    good, bad = result.json()
    assert (result.code, good["state"], bad["action"]) == (1, "done", "refused")
    assert "label" in bad["error"] and [s.id for s in Session.all()] == [good["session"]]
    process.send_signal(signal.SIGTERM)
    assert report(process)["finished"] == [good["session"]]


def test_kill_9_of_a_worker_in_mid_video(cli, world, workers, postgres_url, tmp_path):
    write_streets(tmp_path / "videos", 3, frames=10)
    cli("batch", tmp_path / "videos")
    doomed = workers(die_at_commit=11)
    doomed.communicate()
    assert doomed.returncode == -signal.SIGKILL
    (half_done,) = (s for s in Session.all() if s.status().revision)
    assert until(lambda: half_done.status().queued) and half_done.memory.claims
    a_minute_passes(postgres_url)
    pair = [workers("--until-empty") for _ in range(2)]
    finished = [session for process in pair for session in report(process)["finished"]]
    assert sorted(finished) == sorted(session.id for session in Session.all())
    assert_each_finished_once(cli, tmp_path / "videos", tmp_path / "reference")


def test_an_answer_outlives_the_worker_that_was_following_it_up(
    cli, workers, provider, postgres_url, tmp_path
):
    write_streets(tmp_path / "videos", 1)
    write_json(tmp_path / "videos" / "street0.json", street_graph(car="bus"))
    provider.fail(Fault(hang=True))
    cli("batch", tmp_path / "videos", "--graphs", tmp_path / "videos", *provider.options)
    (session,), doomed = Session.all(), workers()
    until(lambda: provider.calls)
    session.apply({"op": "rewrite", "claim": "c6", "value": "truck"}, wait=False)
    doomed.send_signal(signal.SIGKILL)
    doomed.communicate()
    a_minute_passes(postgres_url)
    assert report(workers("--until-empty"))["finished"] == [session.id]
    claim = Session(session.id).memory.claims["c6"]
    assert (claim.value, claim.locked) == ("truck", True)


def test_a_restart_of_postgres(cli, world, cluster, workers, provider, waiting, tmp_path):
    """While two workers are in mid-video, and a person is answering."""
    write_streets(tmp_path / "videos", 3, frames=10)
    restarted, truth = threading.Event(), provider.answer
    provider.answer = lambda call, item: restarted.wait(300) and truth(call, item)
    cli("batch", tmp_path / "videos", *provider.options)
    queued = [session for session in Session.all() if session.id != waiting.id]
    pair = [workers("--until-empty") for _ in range(2)]
    until(lambda: sum(session.status().revision > 0 for session in queued) == 2)
    first, *others = (question.claim for question in waiting.questions())
    waiting.apply({"op": "accept", "claim": first})
    with waiting.store.lock(waiting.id, "write") as check:
        cluster.stop()
        try:
            with pytest.raises(StoreError):
                check()
        finally:
            cluster.start()
    restarted.set()
    for claim in others:
        waiting.apply({"op": "accept", "claim": claim})

    finished = [session for process in pair for session in report(process)["finished"]]
    assert sorted(finished) == sorted(session.id for session in queued)
    assert all("goes back to the queue" in process.said for process in pair)
    answers = [entry.claim for entry in Session(waiting.id).log() if entry.operation == "accept"]
    assert answers == [first, *others]
    assert_each_finished_once(cli, tmp_path / "videos", tmp_path / "plain", *provider.options)


def test_a_video_that_kills_every_worker_is_given_up(cli, workers, postgres_url, tmp_path):
    write_streets(tmp_path / "videos", 1, frames=10)
    cli("batch", tmp_path / "videos")
    for _ in range(3):
        workers(die_at_commit=1).communicate()
        a_minute_passes(postgres_url)
    assert report(workers("--until-empty"))["finished"] == []
    assert "3 workers died" in Session.all()[0].status().error
    assert "3 workers died" in cli("batch", tmp_path / "videos", "--json").json()[0]["note"]
    assert len(report(workers("--until-empty"))["finished"]) == 1


def test_a_worker_that_cannot_work_leaves_the_queue_to_others(cli, workers, tmp_path, monkeypatch):
    write_streets(tmp_path / "videos", 2, frames=10)
    assert cli("batch", tmp_path / "videos", "--backend", "openai").code == 0
    keyless = workers()
    assert "OPENAI_API_KEY" in keyless.communicate()[1] and keyless.returncode == 2
    monkeypatch.setenv("IMPACT_CYCLE_MEDIA", str(tmp_path / "not mounted"))
    unmounted = workers()
    assert "is not the media folder" in unmounted.communicate()[1] and unmounted.returncode == 1
    assert [session.status().queued for session in Session.all()] == [True, True]


def test_a_worker_that_does_not_see_the_videos_stops(cli, workers, tmp_path):
    write_streets(tmp_path / "videos", 4, frames=2)
    cli("batch", tmp_path / "videos")
    (tmp_path / "videos").rename(tmp_path / "unmounted")
    assert "no such file" in workers().communicate()[1].splitlines()[-1]
    assert sum(session.status().queued for session in Session.all()) == 1


def test_a_worker_whose_backend_fails_every_video_stops(cli, workers, provider, tmp_path):
    write_streets(tmp_path / "videos", 4, frames=2)
    provider.fault = lambda call: Fault(404, "no such model")
    cli("batch", tmp_path / "videos", *provider.options)
    process = workers()
    assert "no such model" in process.communicate()[1].splitlines()[-1]
    states = Counter(session.status().state for session in Session.all())
    assert (process.returncode, states) == (1, {"failed": 3, "running": 1})
