"""The hosted backends, through the real LangChain clients, against a provider on this machine."""

import json
import os
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import numpy as np
import pytest

from impact_cycle import Session, Settings
from impact_cycle.backends.asker import Asker
from impact_cycle.backends.cache import DiskCache
from impact_cycle.backends.hosted.providers import PROVIDERS
from impact_cycle.backends.hosted.request import Request
from impact_cycle.backends.protocols import Probe
from impact_cycle.graph_flow import models
from impact_cycle.memory.geometry import iou
from impact_cycle.video.pictures import MARK_COLOURS, View
from impact_cycle.video.working_copy import WorkingCopy
from tests.backends.hosted_runs import KEYS, assert_corrected, assert_fails_then_resumes
from tests.benchmarks import hosted as benchmark
from tests.conftest import ROOT
from tests.support import scripted
from tests.support.loopback import TOKENS_IN, TOKENS_OUT, Fault, decode_picture, running_provider


def test_a_whole_cycle_from_the_hosted_models_own_proposals(cli, provider, backend, street_video):
    status = cli("run", street_video, "--backend", backend, "--model", "m-1", "--json").json()
    graph = Session(status["session"]).graph()
    labels = {entity.id: entity.label for entity in graph.entities}
    assert sorted(labels.values()) == ["bicycle", "car", "person"]
    for entity in graph.entities:
        assert all(iou(b.box, scripted.street(b.frame)[entity.label]) > 0.9 for b in entity.boxes)
    found = {(labels[r.subject], r.predicate, labels[r.object]) for r in graph.relations}
    assert ("person", "ride", "bicycle") in found
    assert {(c.backend, c.model, c.key) for c in provider.calls} == {
        (backend, "m-1", KEYS[backend])
    }
    assert status["model_calls"] == len(provider.calls) < status["probes"]
    assert len(status["usage"]) == 4
    for spent in status["usage"].values():
        tokens = spent["input_tokens"], spent["output_tokens"]
        assert tokens == (spent["calls"] * TOKENS_IN, spent["calls"] * TOKENS_OUT)


def test_a_hosted_run_needs_no_torch(provider, street_video):
    blocked = (
        "from importlib.machinery import PathFinder as P; find = P.find_spec; "
        "P.find_spec = lambda name, *rest: "
        "None if name in ('torch', 'transformers', 'timm') else find(name, *rest)"
    )
    script = f"{blocked}; from impact_cycle.cli import main; main()"
    flags = ["run", street_video, "--backend", "openai", "--json"]
    output = subprocess.check_output([sys.executable, "-c", script, *flags], cwd=ROOT)
    assert json.loads(output)["claims"]["accepted"] >= 6


@pytest.mark.parametrize("status", [400, 401, 403, 404])
def test_a_bad_key_or_request_is_not_tried_again(cli, run, provider, backend, store, status):
    provider.fail(Fault(status, f"Incorrect API key provided: {KEYS[backend]}"), times=99)
    result = run("--set", "concurrency=1")
    assert len({call.texts[-1] for call in provider.calls}) == len(provider.calls) <= 3
    assert_fails_then_resumes(cli, provider, result, f"HTTP {status}", "Incorrect API key")
    stored = b"".join(path.read_bytes() for path in store.rglob("*") if path.is_file())
    assert KEYS[backend].encode() not in stored + (result.out + result.err).encode()


@pytest.mark.parametrize("told_in", ["seconds", "date", "body"])
def test_a_429_is_waited_out_for_as_long_as_it_asks(run, provider, told_in):
    def fault(call):
        if len(provider.calls) > 1:
            return None
        date = format_datetime(datetime.now(UTC) + timedelta(seconds=1.6), usegmt=True)
        if told_in == "body":
            return Fault(429, details={"details": [{"retryDelay": "0.5s"}]})
        return Fault(429, headers={"Retry-After": "1" if told_in == "seconds" else date})

    provider.fault = fault
    assert_corrected(run("--set", "concurrency=1"))
    # The other verifiers wait too.
    assert provider.calls[1].time - provider.calls[0].time >= 0.5


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Fault(429, headers={"Retry-After": "3600"}), "a wait of 3600 s"),
        (Fault(429, "no credit", details={"type": "insufficient_quota"}), "not tried again"),
        (Fault(500, "overloaded"), "HTTP 500: overloaded (tried 2 time(s))"),
        (Fault(hang=True), "timed out"),
    ],
)
def test_lasting_trouble_fails_with_its_cause_and_resumes(cli, run, provider, fault, cause):
    provider.fail(fault, times=99)
    result = run("--set", "retries=1", *["--set", "timeout=1"] * fault.hang)
    assert_fails_then_resumes(cli, provider, result, cause)


@pytest.mark.parametrize("fault", [Fault(500), Fault(hang=True)])
def test_passing_trouble_is_retried_and_counted(run, provider, fault):
    provider.fail(fault)
    result = run("--set", "timeout=2")
    assert_corrected(result)
    assert result.json()["model_calls"] == len(provider.calls)


def test_a_server_that_is_gone_fails_and_resumes_at_its_new_address(cli, run, provider, backend):
    with running_provider() as gone:
        pass
    status = run("--base-url", gone.urls[backend], "--set", "retries=0").json()
    assert "the connection failed" in status["error"]
    moved = cli("resume", status["session"], "--base-url", provider.urls[backend], "--json")
    assert_corrected(moved)


def test_a_request_that_is_too_large_can_be_made_smaller(cli, run, provider):
    provider.fail(Fault(400, "too long"), times=99, when=lambda call: len(call.items) > 6)
    status = run().json()
    assert "too long" in status["error"]
    smaller = "--set", "questions_per_request=1", "--set", "max_reply_tokens=500"
    assert_corrected(cli("resume", status["session"], *smaller, "--json"))
    assert (provider.calls[0].longest_reply, provider.calls[-1].longest_reply) == (None, 500)


def test_the_budget_holds_across_verifiers_and_can_be_raised(cli, run, provider):
    result = run("--max-calls", "2")
    session = result.json()["session"]
    assert (result.code, len(provider.calls), result.json()["model_calls"]) == (1, 2, 2)
    assert "--max-calls" in result.err
    assert (cli("resume", session).code, len(provider.calls)) == (1, 2)
    assert_corrected(cli("resume", session, "--max-calls", "50", "--json"))
    # What was paid for before the stop is not asked again.
    assert len({tuple(call.texts) for call in provider.calls}) == len(provider.calls)


def test_the_default_budget_is_for_hosted_calls(cli, run, world, street_video, monkeypatch):
    monkeypatch.setattr("impact_cycle.graph_flow.settings.HOSTED_CALLS", 1)
    assert "budget of 1 " in run().json()["error"]
    assert cli("run", street_video, "--json").json()["model_calls"] > 1


def test_a_budget_that_is_given_holds_for_local_models_too(cli, world, street_video):
    status = cli("run", street_video, "--max-calls", "12", "--json").json()
    assert (status["state"], status["model_calls"]) == ("failed", 12)
    assert cli("resume", status["session"], "--max-calls", "999").code == 0


@pytest.mark.parametrize("limit", [1, 3])
def test_requests_run_together_under_one_limit(provider, street_video, tmp_path, limit):
    provider.latency = 0.1
    benchmark.verify(provider, street_video, tmp_path, concurrency=limit)
    assert min(limit, 2) <= provider.most_at_once <= limit


def test_keyframes_are_searched_together_and_come_back_in_order(provider, waiting):
    provider.latency, store, frames = 0.2, waiting.store, (49, 0, 25)
    chosen = models.models_for(Settings(backend="gemini"), "memory_constructor", store, waiting.id)
    copy = WorkingCopy(store.working_copy(waiting.id), waiting.memory.footage)
    asker = Asker(*chosen, copy, DiskCache(store.cache / "r"), lambda _: None, lambda *_: None)
    for frame, (found,) in zip(frames, asker.detect_each(frames, ["person"], ""), strict=True):
        assert iou(found.box, scripted.street(frame)["person"]) > 0.9
    assert provider.most_at_once > 1


def test_a_hundred_claims_take_few_requests(provider, backend, street_video, tmp_path):
    figures = benchmark.verify(provider, street_video, tmp_path, backend)
    assert figures["claims"] == 100 and figures["asked_in_round_two"] >= 20
    assert figures["requests"] <= 20 and figures["prompt_characters"] <= 135_000


def test_each_verifier_may_have_its_own_backend(cli, provider, world, street_video):
    own = ["global_audit.backend=gemini", "temporal_consistency.backend=openai"]
    own += ["temporal_consistency.model=m-2"]
    status = cli("run", street_video, *(f"--set={one}" for one in own), "--json").json()
    used = {e.actor: e.model for e in Session(status["session"]).log() if e.model}
    assert used["local_grounding"].endswith("scripted model")
    assert used["global_audit"].startswith(f"gemini:{PROVIDERS['gemini'].model}")
    assert used["temporal_consistency"].startswith("openai:m-2")
    hosted = (status["usage"][role]["calls"] for role in ("global_audit", "temporal_consistency"))
    assert len(provider.calls) == sum(hosted)


def test_a_key_in_the_environment_sends_nothing(cli, provider, world, street_video):
    assert cli("run", street_video).code == 0
    assert provider.calls == []


def test_a_session_keeps_its_backend_until_it_is_changed(cli, run, provider, backend, monkeypatch):
    other = "gemini" if backend == "openai" else "openai"
    session = run("--model", "m-1", "--max-calls", "0").json()["session"]
    monkeypatch.setenv("IMPACT_CYCLE_BACKEND", other)
    cli("resume", session, "--max-calls", "1")
    assert [(call.backend, call.model) for call in provider.calls] == [(backend, "m-1")]
    assert_corrected(cli("resume", session, "--backend", other, "--max-calls", "99", "--json"))
    assert {(c.backend, c.model) for c in provider.calls[1:]} == {(other, PROVIDERS[other].model)}
    change = [e for e in cli("log", session, "--json").json() if e["operation"] == "configure"][-1]
    assert (change["before"]["backend"], change["after"]["backend"]) == (backend, other)


def test_a_missing_key_is_named_before_any_work(cli, backend, street_video):
    assert not {"OPENAI_API_KEY", "GOOGLE_API_KEY"} & os.environ.keys()
    # A budget of nothing, so that not even a fault here could reach the provider.
    result = cli("run", street_video, "--backend", backend, "--max-calls", "0")
    assert result.code == 2 and PROVIDERS[backend].key_variables[0] in result.err
    assert Session.all() == []


def test_a_request_marks_its_subjects_and_says_shared_things_once():
    frame, boxes = scripted.draw(scripted.street(0)), scripted.street(0)
    options, note = ("person", "car", 'say "yes"\n'), "A street."
    views = [
        View(0, (boxes["car"],)),
        View(0, (boxes["person"],)),
        View(0, (boxes["car"],), "wide"),
    ]
    probes = [Probe((view,), "What?", options, context=note) for view in views]
    probes.append(Probe((View(0, (boxes["person"], boxes["car"])),), "{}?", ("on",), "each"))
    parts = Request(probes).parts(lambda _: frame, PROVIDERS["gemini"])
    asked = json.loads(parts[-1])
    assert [item["look"] for item in asked["items"]] == [
        [{"picture": 1, "marks": [1]}],
        [{"picture": 1, "marks": [2]}],
        [{"picture": 2, "marks": [1]}],
        [{"picture": 1, "marks": [2, 1]}],
    ]
    assert (asked["lists"], parts[-1].count(note)) == ({"list 1": list(options)}, 1)
    assert json.loads(parts[0])["marks"]["1"] == [556, 719, 889, 969]
    for about, jpeg in (parts[0:2], parts[2:4]):
        picture = decode_picture(jpeg)
        top, left, bottom, _ = np.divide(json.loads(about)["marks"]["1"], 1000)
        edge = picture[round((top + bottom) / 2 * len(picture)), round(left * picture.shape[1])]
        assert np.abs(edge - np.array(MARK_COLOURS[0])).max() < 70
    assert json.loads(parts[2])["marks"]["1"] != json.loads(parts[0])["marks"]["1"]
