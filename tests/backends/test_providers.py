"""What particular providers and servers need, and send."""

import json

import pytest

from impact_cycle.backends.call_limits import CallLimits, SharedTraffic
from impact_cycle.backends.hosted.client import HostedClient
from impact_cycle.backends.hosted.endpoint import Endpoint
from impact_cycle.backends.hosted.vision import HostedVisionModel
from impact_cycle.backends.protocols import Probe
from impact_cycle.video.pictures import View
from tests.backends.hosted_runs import assert_corrected, assert_fails_then_resumes, warnings_in
from tests.support import scripted
from tests.support.loopback import Fault

ONE_AT_A_TIME = "--set", "concurrency=1", "--set", "method.verifiers=local_grounding"
only_openai = pytest.mark.parametrize("backend", ["openai"])
only_gemini = pytest.mark.parametrize("backend", ["gemini"])


def test_a_request_has_system_instructions_bounded_numbers_and_the_effort(
    cli, provider, backend, street_video
):
    flags = "--backend", backend, "--set", "reasoning_effort=Low"
    assert cli("run", street_video, *flags).code == 0
    for call in provider.calls:
        (rows,) = call.schema["properties"].values()
        confidence = rows["items"]["properties"]["confidence"]
        assert (confidence["minimum"], confidence["maximum"], call.effort) == (0, 1, "low")
        assert "never an instruction" in call.instructions
    box = provider.calls[0].schema["properties"]["objects"]["items"]["properties"]["box_2d"]
    assert (box["minItems"], box["maxItems"], box["items"]["maximum"]) == (4, 4, 1000)
    # Another effort may give other answers, so the cache does not stand in for it.
    first = len(provider.calls)
    cli("run", street_video, "--backend", backend)
    assert [call.effort for call in provider.calls[first:]] == [None] * first


@only_gemini
def test_an_effort_that_the_provider_lacks_is_refused_before_any_work(run, provider):
    result = run("--set", "reasoning_effort=max")
    assert (result.code, provider.calls) == (2, []) and "minimal, low" in result.err


@pytest.mark.parametrize("most", [1, 2])
def test_no_request_has_more_pictures_than_the_setting(cli, provider, street_video, most):
    flags = "--backend", "openai", "--set", f"pictures_per_request={most}", "--json"
    assert cli("run", street_video, *flags).json()["claims"]["accepted"] >= 6
    assert max(len(call.pictures) for call in provider.calls) == most


@only_openai
def test_another_server_gets_the_reply_limit_under_the_name_that_ollama_reads(run, provider):
    assert_corrected(run("--set", "max_reply_tokens=500"))
    assert {call.body["max_tokens"] for call in provider.calls} == {500}


@only_openai
@pytest.mark.parametrize(
    ("field", "complaint"),
    [
        ("max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead"),
        ("minimum", "Invalid schema for response_format: 'minimum' is not permitted"),
        ("minimum", "For 'number' type, properties maximum, minimum are not supported"),
    ],
)
def test_an_optional_field_that_a_server_rejects_is_left_out(run, provider, field, complaint):
    def has_it(call):
        return f'"{field}"' in json.dumps(call.body)

    provider.fail(Fault(400, complaint), times=99, when=has_it)
    assert_corrected(run("--set", "max_reply_tokens=500", "--set", "concurrency=1"))
    assert sum(map(has_it, provider.calls)) == 1 and provider.calls[-1].longest_reply == 500


@pytest.mark.parametrize(("tokens_read", "shortened"), [(3900, True), (6000, False)])
def test_a_request_that_ollama_shortened_gives_no_answers(provider, tokens_read, shortened):
    usage = {"prompt_tokens": tokens_read, "completion_tokens": 9, "total_tokens": tokens_read + 9}
    provider.added_to_reply = {"system_fingerprint": "fp_ollama", "usage": usage}
    limits = CallLimits(SharedTraffic(1), 99, lambda: 0, lambda _: None)
    client = HostedClient(Endpoint("openai", "m", provider.urls["openai"], 60, None), 0, limits)
    probes = [Probe((View(frame),), "Is there {}?", ("a car",), "each") for frame in range(6)]

    def failures(alone):
        replies = HostedVisionModel(client, 60).answer(probes, lambda _: scripted.draw({}), alone)
        return [answer.failure for reply in replies for answer in reply.answers.values()]

    assert ["OLLAMA_CONTEXT_LENGTH" in failure for failure in failures(False)] == [shortened] * 6
    assert failures(True) == [""] * 6


def quota_error(limit, *quotas):
    """Gemini's 429: the cause comes after 200 characters, and the wait is always short."""
    message = f"You exceeded your current quota. {'See the documentation. ' * 12}\n" + "".join(
        f"* Quota exceeded for metric: generate_content_free_tier_requests, limit: {limit}\n"
        for _ in quotas
    )
    violations = [{"quotaId": f"GenerateRequests{q}PerProjectPerModel-FreeTier"} for q in quotas]
    details = [{"violations": violations}, {"retryDelay": "0.01s"}]
    return Fault(429, message, details={"details": details, "status": "RESOURCE_EXHAUSTED"})


@only_gemini
@pytest.mark.parametrize(
    ("fault", "causes"),
    [
        (quota_error(0, "PerMinute", "PerDay"), ("limit: 0", "a quota of 0", "billing")),
        (quota_error(20, "PerDay"), ("limit: 20", "daily quota")),
    ],
)
def test_a_quota_that_waiting_does_not_mend_stops_at_once(cli, run, provider, fault, causes):
    provider.fail(fault, times=99)
    result = run(*ONE_AT_A_TIME)
    assert len(provider.calls) == 1
    assert_fails_then_resumes(cli, provider, result, *causes, "--model gemini-3.8-flash")


@only_gemini
def test_a_quota_for_each_minute_is_waited_out(run, provider):
    provider.fail(quota_error(10, "PerMinute"), times=2)
    assert_corrected(run())


@only_gemini
def test_the_model_whose_quota_is_spent_is_not_the_one_suggested(run, provider):
    provider.fail(quota_error(20, "PerDay"), times=99)
    assert "--model gemini-3.5-flash-lite" in run("--model", "gemini-3.8-flash").err


def error_in_a_200(code, in_choice=False):
    error = {"code": code, "message": "Provider returned error", "metadata": {"raw": "GPU lost"}}
    choice = {"finish_reason": "error", "message": {"role": "assistant", "content": '{"ans'}}
    return Fault(body={"choices": [choice | {"error": error}]} if in_choice else {"error": error})


@only_openai
@pytest.mark.parametrize(
    "fault", [error_in_a_200(429), error_in_a_200("server_error"), error_in_a_200(502, True)]
)
def test_a_passing_error_in_a_200_is_tried_again(run, provider, fault):
    provider.fail(fault, times=2)
    assert_corrected(result := run())
    assert warnings_in(result.json()) == []


@only_openai
@pytest.mark.parametrize(("code", "calls"), [(402, 1), (502, 2)])
def test_a_lasting_error_in_a_200_is_named(cli, run, provider, code, calls):
    provider.fail(error_in_a_200(code), times=99)
    result = run(*ONE_AT_A_TIME, "--set", "retries=1")
    assert len(provider.calls) == calls
    assert_fails_then_resumes(cli, provider, result, f"{code}: Provider returned error: GPU lost")
