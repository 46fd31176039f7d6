import json
import subprocess
import sys

import cv2
import pytest

from impact_cycle import Session
from impact_cycle.backends.local import runtime as local_runtime
from impact_cycle.storage.store import Store
from tests.support.scripted import HEIGHT, WIDTH, street_graph, write_json

STATUS_KEYS = {"session", "state", "revision", "claims", "questions", "probes", "model_calls"}


def test_a_whole_session_as_json(cli, street_video, tmp_path):
    graph = write_json(tmp_path / "graph.json", street_graph())
    status = cli("run", street_video, "--graph", graph, "--backend", "none", "--json").json()
    session = status["session"]
    assert status.keys() >= STATUS_KEYS
    assert (status["state"], status["questions"]) == ("waiting", 9)
    assert cli("sessions", "--json").json() == [status]
    assert (
        cli("status", session[:8], "--json").json()
        == cli("resume", session, "--json").json()
        == status
    )

    question = next(q for q in cli("questions", session, "--json").json() if q["claim"] == "c8")
    assert question["text"].startswith("Is the person person riding the bicycle bicycle at ")
    assert cli("answer", session, question["id"], "no", "--json").json()["claims"]["rejected"] == 1
    last = cli("log", session, "c8", "--json").json()[-1]
    assert last.keys() >= {"revision", "time", "actor", "operation", "claim", "before", "after"}

    exported = cli("export", session).json()
    assert exported["entities"] == street_graph()["entities"]
    assert exported["relations"] == street_graph()["relations"][1:]
    assert exported["keyframes"][1] == {"frame": 25, "time": 1.0}

    cli("export", session, "--format", "keyframes", "-o", tmp_path / "frames")
    assert sorted(path.name for path in (tmp_path / "frames").iterdir()) == [
        "0.jpg",
        "25.jpg",
        "49.jpg",
    ]
    assert cv2.imread(str(tmp_path / "frames" / "25.jpg")).shape == (HEIGHT, WIDTH, 3)

    copy = Session(session).store.working_copy(session)
    assert cli("delete", session, "--json").json() == {"deleted": session}
    assert (cli("sessions", "--json").json(), copy.exists(), street_video.exists()) == (
        [],
        False,
        True,
    )


def test_a_run_tells_what_it_found_and_corrected_and_what_to_type(
    cli, world, street_video, tmp_path
):
    graph = write_json(tmp_path / "graph.json", street_graph(car="bus"))
    result = cli("run", street_video, "--graph", graph, "--store", tmp_path / "my store")
    assert "person (1), bicycle (1), car (1)" in result.out
    assert "c6: car is a car (it was bus)" in result.out
    assert "a close look: car 100%" in result.out.replace("99%", "100%")
    assert f"-o graph.json --store '{tmp_path / 'my store'}'" in result.out
    assert "Checking each keyframe" in result.err


def test_a_label_stays_text(cli, start):
    session = start(street_graph(car="[/bold]\x1b[31m"), backend="none")
    for command in ("questions", "log", "resume"):
        result = cli(command, session.id)
        assert "[/bold]" in result.out and "\x1b" not in result.out


def assert_one_line(result, cause, code=2):
    lines = [line for line in result.err.splitlines() if not line.endswith("...")]
    assert (result.code, result.out, len(lines)) == (code, "", 1), result.err
    assert cause in lines[0]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.mp4", None, "no such file"),
        ("notes.mp4", b"hello\n" * 500, "not a video"),
        ("notes.txt", b"hello\n" * 500, "not a video"),
        ("notes.jpg", b"hello\n" * 500, "not a video"),
    ],
)
def test_bad_media_gets_one_line_and_leaves_no_session(cli, tmp_path, name, content, cause):
    if content:
        (tmp_path / name).write_bytes(content)
    assert_one_line(cli("run", tmp_path / name), cause)
    assert Session.all() == []


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        ("{", "line 1"),
        ({"entities": [{"id": "a"}]}, "entities.0.label"),
        (street_graph() | {"entities": []}, "r1 names 'person'"),
        ({"entities": [{"id": "a", "label": "dog"}] * 2}, "'a' is used twice"),
        (street_graph() | {"video": {"width": 640, "height": 480}}, "640x480"),
    ],
)
def test_a_bad_graph_gets_one_line_and_leaves_no_session(cli, street_video, tmp_path, graph, cause):
    (tmp_path / "graph.json").write_text(graph if isinstance(graph, str) else json.dumps(graph))
    assert_one_line(
        cli("run", street_video, "--graph", tmp_path / "graph.json", "--backend", "none"), cause
    )
    assert Session.all() == []


@pytest.mark.parametrize("command", ["status", "resume", "questions", "log", "delete", "export"])
def test_an_unknown_session_gets_one_line(cli, command):
    assert_one_line(cli(command, "0badf00d"), "no session '0badf00d'")


def test_other_bad_requests_get_one_line(cli, waiting, street_video):
    assert_one_line(cli("run", street_video, "--backend", "gpt"), "backend")
    assert_one_line(cli("run", street_video, "--ontology", "cocoa"), "coco, vidor, pvsg")
    assert_one_line(cli("export", waiting.id, "--format", "xls"), "no format 'xls'")
    assert_one_line(cli("log", waiting.id, "c99"), "no claim 'c99'")
    assert_one_line(cli("sessions", "--store", street_video), "is a file")


def test_a_missing_extra_gets_one_line(cli, street_video, monkeypatch):
    monkeypatch.setattr(local_runtime, "find_spec", lambda name: None)
    assert_one_line(cli("run", street_video), "`local` extra")


def test_help_loads_nothing_heavy():
    script = "import sys, impact_cycle.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"langgraph", "torch", "numpy", "av", "cv2", "networkx", "fastapi"} & set(loaded)


@pytest.mark.parametrize("command", ["status", "questions"])
def test_reading_a_session_loads_no_agent_and_no_engine(waiting, command):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); "
        "from impact_cycle.cli import main; main()"
    )
    out = subprocess.check_output([sys.executable, "-c", script, command, waiting.id], text=True)
    assert waiting.questions()[0].text in out
    assert not {"langgraph.pregel", "langsmith.client", "cv2", "av", "scipy"} & set(out.split())


def test_the_ids_that_are_shown_can_be_typed_also_for_studios_threads(cli, waiting):
    store = Store()
    threads = [f"01a2aefd-3c11-7b20-8000-00000000000{n}" for n in (1, 2)]
    for thread in threads:
        store.register(thread, store.find(waiting.id).request)
    shown = [line.split()[0] for line in cli("sessions").out.splitlines()[1:]]
    assert sorted(shown) == sorted([*threads, waiting.id[:8]])
    assert f"resume {threads[0]}" in cli("status", threads[0]).out
