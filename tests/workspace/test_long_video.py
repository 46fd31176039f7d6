"""Work that goes window by window: checkpoints, the time left and the dry run."""

import json

import pytest

from impact_cycle import InputError, Session, Settings
from impact_cycle.backends.protocols import Answer
from impact_cycle.cli import terminal
from impact_cycle.memory import limits, provenance
from impact_cycle.storage.langgraph_internals import memory_channel
from impact_cycle.video.working_copy import WorkingCopy
from impact_cycle.workspace.time_left import WHOLE_VIDEO
from tests.support import parade, scripted
from tests.support.loopback import running_provider

WINDOWS = 3
SHORT_WINDOWS = {"window_seconds": 10, "keyframes": 1}


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return parade.write_parade(tmp_path_factory.mktemp("long") / "parade.mp4", WINDOWS * 10)


@pytest.fixture
def busy(world):
    world.model, world.detector = parade.ParadeModel(), parade.ParadeDetector()
    return world


def create(video, **more):
    return Session.create(video, settings=Settings(method=SHORT_WINDOWS), **more)


def test_each_window_has_its_own_checkpoints(busy, video):
    (session := create(video)).run()
    memory, windows = session.memory, {}
    for entry in session.log():
        if entry.claim and entry.operation in ("initialise", "evidence"):
            window = memory.footage.window_of(memory.claims[entry.claim].start, 10)
            windows.setdefault((entry.operation, entry.checkpoint), set()).add(window)
    assert all(len(seen) == 1 for seen in windows.values())
    assert sum(operation == "initialise" for operation, _ in windows) == WINDOWS


def test_a_run_that_dies_keeps_the_windows_before(busy, video, monkeypatch):
    calls, detect = [], busy.detector.detect
    frames = [parade.picture(frame).astype(int) for frame in range(WINDOWS * 10)]

    def failing(picture, labels):
        calls.append(picture.tobytes())
        is_last = min(frames, key=lambda frame: abs(picture - frame).mean()) is frames[-1]
        assert not is_last or calls.count(calls[-1]) > 1, "the machine goes down"
        return detect(picture, labels)

    monkeypatch.setattr(busy.detector, "detect", failing)
    with pytest.raises(AssertionError, match="goes down"):
        (session := create(video)).run()
    reopened = Session(session.id)
    assert len(reopened.memory.header.unread_keyframes) == 1
    assert reopened.resume().state in ("done", "waiting")
    assert len(calls) == len(set(calls)) + 1


def answering_meanwhile(busy, video, monkeypatch, value):
    """Somebody answers a question while the detector is at the last window."""
    detect, answered = busy.detector.detect, []
    session = create(video)
    busy.model.before_call = lambda probe: Answer(scores={})

    def interrupted(picture, labels):
        other = Session(session.id)
        if not answered and len(other.memory.header.unread_keyframes) == 1:
            answered.append(next(q for q in other.questions() if q.kind == "exist"))
            assert other.answer(answered[0].id, value, supervisor="me").state == "running"
            with pytest.raises(InputError, match="still being built"):
                other.apply({"op": "split", "entity": "e1", "frame": 3})
        return detect(picture, labels)

    monkeypatch.setattr(busy.detector, "detect", interrupted)
    assert session.run().state == "waiting"
    return session, answered[0]


@pytest.mark.parametrize("value", ["yes", "no"])
def test_a_question_is_answered_while_the_rest_is_built(busy, video, monkeypatch, value):
    session, question = answering_meanwhile(busy, video, monkeypatch, value)
    claim = session.memory.claims[question.claim]
    assert claim.locked and claim.status == {"yes": "accepted", "no": "rejected"}[value]
    assert session.memory.built and not any(e.operation == "refused" for e in session.log())
    last = session.memory.entities[claim.about].extent[1]
    assert value == "yes" or last < 20


@pytest.mark.parametrize("long_list", [provenance.LONG_LIST, 0])
def test_undoing_such_an_answer_loses_no_later_window(busy, video, monkeypatch, long_list):
    """Of a long list of keyframes, the log keeps only the part that changes."""
    monkeypatch.setattr(provenance, "LONG_LIST", long_list)
    session, _ = answering_meanwhile(busy, video, monkeypatch, "no")
    session.apply({"op": "undo"})
    (undisturbed := create(video)).run()
    ours, theirs = session.graph(), undisturbed.graph()
    assert (ours.entities, ours.relations) == (theirs.entities, theirs.relations)


def test_the_limit_on_claims_stops_no_run_and_snapshots_lose_nothing(busy, video, monkeypatch):
    monkeypatch.setattr(limits, "CLAIMS", 5)
    monkeypatch.setattr(memory_channel, "SMALLEST_SNAPSHOT", 10)
    status = (session := create(video)).run()
    assert status.state in ("done", "waiting") and sum(status.claims.values()) > 5
    assert Session(session.id).memory.stored == session.memory.stored
    with session.store.checkpointer() as saver:
        saved = saver.list({"configurable": {"thread_id": session.id}})
        assert sum("memory" in each.checkpoint["channel_values"] for each in saved) > 2


def test_the_time_left_is_told_after_each_step_and_ends_at_nothing(busy, video):
    told = []
    create(video, progress=lambda *note: told.append(note)).run()
    left = [total - done for task, done, total in told if task == WHOLE_VIDEO]
    assert len(left) > 2 * WINDOWS and min(left[:-2]) > 0 and left[-1] == 0


def test_a_log_gets_the_time_left_now_and_then(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "SECONDS_BETWEEN_LINES", 0)
    with terminal.Bars() as bars:
        bars(WHOLE_VIDEO, 600, 2400)
    assert capsys.readouterr().err == "Whole video: 25%, about 30 min left\n"


def test_frames_are_the_same_however_they_are_fetched(busy, video):
    (session := Session.create(video, settings=Settings(backend="none"))).run()
    path, footage = session.store.working_copy(session.id), session.memory.footage
    whole = dict(WorkingCopy(path, footage).scan(footage.samples))
    for frames in ([29], [0, 26], [24, 25], [3, 4, 28]):
        for frame, pixels in WorkingCopy(path, footage).scan(frames):
            assert (pixels == whole[frame]).all()


def test_a_dry_run_needs_no_key_and_stores_nothing(cli, video, store):
    result = cli("run", video, "--dry-run", "--backend", "gemini", "--max-calls", 3)
    assert result.code == 0 and "This is rough" in result.out
    assert "will probably stop, resumably, at its budget of 3" in result.out
    assert not store.exists()


def test_a_dry_run_refuses_what_a_run_would(cli, tmp_path):
    result = cli("run", tmp_path / "missing.mp4", "--dry-run")
    assert result.code == 2 and "no such file" in result.err


@pytest.mark.parametrize("with_graph", [False, True])
def test_a_dry_run_tells_the_keyframes_and_the_range_of_requests(
    cli, street_video, tmp_path, with_graph
):
    graph = scripted.write_json(tmp_path / "graph.json", scripted.street_graph())
    with running_provider() as provider:
        arguments = ["run", street_video, "--json", *(["--graph", graph] * with_graph)]
        arguments += ["--backend", "openai", "--base-url", provider.urls["openai"]]
        told = cli(*arguments, "--dry-run").json()
        assert not provider.calls
        session = Session(cli(*arguments).json()["session"])
    assert told["keyframes"] == json.loads(session.graph().model_dump_json())["keyframes"]
    least, most = told["requests_range"]
    assert least <= len(provider.calls) <= most


def test_a_dry_run_counts_the_detector_for_a_given_graph(cli, street_video, tmp_path):
    graph = scripted.write_json(tmp_path / "graph.json", scripted.street_graph())
    arguments = "run", street_video, "--graph", graph, "--dry-run", "--json"
    arguments += "--set", "method.check_tracks=false"
    told, unaided = cli(*arguments).json(), cli(*arguments, "--set", "method.fusion=votes").json()
    assert told["local_calls"] - unaided["local_calls"] == len(told["keyframes"])
