"""The real `langgraph dev`, driven through langgraph-sdk, beside the command line's Session."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import httpx
import pytest
from langgraph_sdk import get_sync_client

from impact_cycle import ConflictError, Session, Settings
from tests.conftest import ROOT
from tests.support import scripted
from tests.support.loopback import Fault, running_provider
from tests.support.postgres import PASSWORD

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("langgraph_api"), reason="needs the `studio` extra"),
]
GRAPH, STUDIO = "impact_cycle", "https://smith.langchain.com"


class Server:
    def __init__(self, folder, store=None):
        self.folder, self.store = folder, store or folder / "store"
        shutil.copy(ROOT / "langgraph.json", folder)
        self.graph = scripted.write_json(folder / "graph.json", scripted.street_graph(car="bus"))

    def start(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        users = ("IMPACT_CYCLE_", "OPENAI_", "GOOGLE_", "GEMINI_", "LANGSMITH_API", "LANGCHAIN_API")
        env = {name: value for name, value in os.environ.items() if not name.startswith(users)}
        command = Path(sys.executable).with_name("langgraph")
        with (self.folder / "server.log").open("a") as log:
            self.process = subprocess.Popen(
                [command, "dev", "--no-reload", "--no-browser", "--port", str(port)],
                cwd=self.folder,
                env=env | {"IMPACT_CYCLE_STORE": str(self.store)},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        deadline = time.monotonic() + 180
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if httpx.get(f"{self.url}/ok").is_success:
                    self.client = get_sync_client(url=self.url, api_key=None, timeout=120)
                    return
            time.sleep(0.2)
        pytest.fail((self.folder / "server.log").read_text()[-3000:])

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()

    def begin(self, video, **context):
        thread = self.client.threads.create()["thread_id"]
        # The graph's path is relative to the server's folder.
        given = {"video": str(video), "graph": self.graph.name}
        return thread, self.run(thread, input=given, context=context or {"backend": "none"})

    def run(self, thread, **how):
        """The question that the run ends on, if any."""
        paused = self.client.runs.wait(thread, GRAPH, **how).get("__interrupt__")
        return paused[0]["value"] | {"interrupt": paused[0]["id"]} if paused else None

    def answer(self, thread, value, **how):
        return self.run(thread, command={"resume": value}, **how)

    def session(self, thread):
        return Session(thread, self.store)

    def paused_by_the_command_line(self, video):
        settings = Settings(backend="none")
        session = Session.create(video, graph=self.graph, settings=settings, store=self.store)
        session.run()
        return session


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("studio"))
    try:
        server.start()
        yield server
    finally:
        server.kill()


def decided(session):
    return {key: claim.status for key, claim in session.memory.claims.items() if claim.locked}


def test_the_graph_and_its_forms(server):
    assistant = server.client.assistants.search()[0]["assistant_id"]
    assert {node["id"] for node in server.client.assistants.get_graph(assistant)["nodes"]} == {
        *("__start__", "__end__", "memory_constructor", "arbitration", "human_supervisor"),
        *("local_grounding", "temporal_consistency", "global_audit"),
    }
    schemas = server.client.assistants.get_schemas(assistant)
    given, context = (schemas[f"{name}_schema"]["properties"] for name in ("input", "context"))
    assert given.keys() >= {"video", "graph"} and context.keys() == Settings.model_fields.keys()
    assert all(field["description"] for field in (*given.values(), *context.values()))
    assert context["backend"]["enum"] == ["local", "openai", "gemini", "none"]


def test_run_pause_answer_and_finish(server, street_video):
    thread, question = server.begin(street_video)
    session = server.session(thread)
    first = session.questions()[0]
    assert question.items() >= first.to_json().items() and "yes, no" in question["how_to_answer"]
    assert session.store.find(thread).request["graph"] == str(server.graph)

    again = server.answer(thread, "perhaps")
    assert again["id"] == first.id and "'perhaps' is not an answer" in again["problem"]
    label = next(q for q in session.questions() if q.text.startswith("Is car a bus"))
    server.answer(thread, {"question": label.id, "value": "car", "supervisor": "ada"})
    assert "human:ada" in {entry.actor for entry in session.log(label.claim)}
    question = server.answer(thread, True)
    question = server.answer(thread, {question["interrupt"]: "Yes"})
    while question:
        assert "problem" not in question
        question = server.answer(thread, "yes")
    assert (session.status().state, session.memory.label_of("car")) == ("done", "car")
    assert server.client.threads.get(thread)["status"] == "idle"
    server.client.threads.delete(thread)
    assert thread not in [other.id for other in Session.all(server.store)]


def test_a_failed_hosted_run_goes_on_with_its_own_backend(server, street_video):
    with running_provider() as provider:
        provider.fail(Fault(401, "who are you"), times=99)
        thread = server.client.threads.create()["thread_id"]
        form = {"backend": "gemini", "base_url": provider.urls["gemini"], "model": ""}
        with pytest.raises(Exception, match="HTTP 401: who are you"):
            server.run(thread, input={"video": str(street_video)}, context=form)
        assert server.session(thread).status().state == "failed"
        provider.fault = lambda call: None
        server.run(thread, input=None)
        assert server.session(thread).status().claims["accepted"] >= 6
        assert {call.backend for call in provider.calls} == {"gemini"}
    server.run(thread, input={"edit": {"op": "configure", "settings": {"backend": "none"}}})
    assert server.session(thread).settings == Settings(backend="none")


def test_bad_input_is_named_and_changes_nothing(server, street_video):
    with pytest.raises(Exception, match="no such file"):
        server.begin("missing.mp4")
    thread, _ = server.begin(street_video)
    with pytest.raises(Exception, match="start a new thread"):
        server.run(thread, input={"video": "other.mp4"})
    first = server.client.threads.get_history(thread)[-1]["checkpoint"]
    with pytest.raises(Exception, match="does not fork"):
        server.client.threads.update_state(thread, {}, checkpoint=first, as_node="arbitration")
    assert server.session(thread).status().questions == 9


def test_a_run_without_a_thread_leaves_no_session(server, street_video):
    before = len(Session.all(server.store))
    given = {"video": str(street_video), "graph": str(server.graph)}
    assert server.run(None, input=given, context={"backend": "none"})["options"]
    assert len(Session.all(server.store)) == before


def test_a_session_of_the_command_line_simply_appears(server, street_video):
    session = server.paused_by_the_command_line(street_video)
    listed = server.client.threads.search(metadata={"graph_id": GRAPH}, limit=100)
    assert session.id in [thread["thread_id"] for thread in listed]
    shown = server.client.threads.get_state(session.id)["interrupts"][0]["value"]
    question = server.answer(session.id, "yes")
    session.answer(question["id"], "yes")
    assert decided(session) == {shown["claim"]: "accepted", question["claim"]: "accepted"}


@pytest.mark.parametrize("named", ["nothing", "checkpoint", "interrupt"])
def test_a_bare_answer_never_lands_on_another_question(server, street_video, named):
    thread, question = server.begin(street_video)
    session, seen = server.session(thread), server.client.threads.get_state(thread)["checkpoint"]
    session.answer(question["id"], "yes")
    if named != "nothing":
        server.client.threads.get_state(thread)
    reply = {question["interrupt"]: "no"} if named == "interrupt" else "no"
    after = server.answer(thread, reply, checkpoint=seen if named == "checkpoint" else None)
    assert "already answered" in after["problem"]
    assert decided(session) == {question["claim"]: "accepted"}


def test_a_resume_sent_twice_answers_once(server, street_video):
    thread, question = server.begin(street_video)
    session, runs = server.session(thread), server.client.runs
    with session.store.lock(thread, "write"):
        how = {"command": {"resume": "yes"}, "multitask_strategy": "enqueue"}
        both = [runs.create(thread, GRAPH, **how) for _ in range(2)]
    for run in both:
        runs.join(thread, run["run_id"])
    assert decided(session) == {question["claim"]: "accepted"}


def test_answers_from_both_at_once_lose_nothing(server, street_video):
    session = server.paused_by_the_command_line(street_video)
    questions = session.questions()

    def in_studio(question):
        reply = {"question": question.id, "value": "yes"}
        server.answer(session.id, reply, multitask_strategy="enqueue")

    def on_the_command_line(question):
        time.sleep(0.3 * questions.index(question))
        server.session(session.id).answer(question.id, "yes")

    with ThreadPoolExecutor(len(questions)) as pool:
        ways = in_studio, on_the_command_line
        for done in [pool.submit(ways[n % 2], q) for n, q in enumerate(questions)]:
            done.result()
    assert decided(session) == {question.claim: "accepted" for question in questions}
    assert session.status().state == "done"


def test_only_studio_and_the_server_itself_may_call_from_a_browser(server):
    def create(**headers):
        headers |= {"content-type": "text/plain"}
        return httpx.post(f"{server.url}/threads", content="{}", headers=headers)

    before = server.client.threads.count()
    for origin in ("https://example.org", f"{STUDIO}.example.org", "null", "http://127.0.0.1:1"):
        assert create(origin=origin).status_code == 403
    assert create(origin="http://example.org", host="example.org").status_code == 403
    assert server.client.threads.count() == before
    assert create(origin=server.url).is_success
    assert create(origin=STUDIO).headers["access-control-allow-origin"] == STUDIO
    asking = {"origin": STUDIO, "access-control-request-method": "POST"}
    asking |= {"access-control-request-private-network": "true"}
    allowed = httpx.options(f"{server.url}/threads", headers=asking)
    assert allowed.is_success and allowed.headers["access-control-allow-private-network"] == "true"


def test_a_killed_server_loses_nothing(server, street_video):
    thread, first = server.begin(street_video)
    second = server.answer(thread, "yes")
    server.kill()
    session = server.session(thread)
    with pytest.raises(ConflictError):
        session.answer(first["id"], "yes")
    session.answer(second["id"], "yes")
    third = session.questions()[0]
    server.start()
    server.answer(thread, "yes")
    assert decided(session).keys() == {first["claim"], second["claim"], third.claim}


def test_on_postgres(postgres_url, street_video, tmp_path):
    server = Server(tmp_path, postgres_url)
    try:
        server.start()
        thread, first = server.begin(street_video)
        session = server.session(thread)
        second = server.answer(thread, "yes")
        session.answer(second["id"], "yes")
        assert "already answered" in server.answer(thread, "no")["problem"]
        assert decided(session) == {first["claim"]: "accepted", second["claim"]: "accepted"}
        assert server.client.threads.get_history(thread)
        server.client.threads.delete(thread)
        assert Session.all() == []
    finally:
        server.kill()
    assert PASSWORD not in (tmp_path / "server.log").read_text()
