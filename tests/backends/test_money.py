"""What hosted models cost: told beforehand, counted, and held to a limit."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from impact_cycle import Workspace
from impact_cycle.backends.hosted.endpoint import Endpoint
from impact_cycle.backends.hosted.prices import Price, listed_price
from impact_cycle.backends.hosted.providers import PROVIDERS
from impact_cycle.backends.protocols import Usage
from impact_cycle.graph_flow.account import StoredAccount
from impact_cycle.memory.errors import CostLimitError
from impact_cycle.storage.spending import spent_from
from impact_cycle.storage.store import Store
from tests.backends.hosted_runs import assert_corrected
from tests.support import scripted
from tests.support.loopback import TOKENS_IN, TOKENS_OUT, Fault

PRICES = "--set", "input_price=2", "--set", "output_price=10"
A_REQUEST = (2 * TOKENS_IN + 10 * TOKENS_OUT) / 1e6
on_openai = pytest.mark.parametrize("backend", ["openai"])


@pytest.mark.parametrize("name", PROVIDERS)
def test_the_default_models_have_a_listed_price(name):
    provider = PROVIDERS[name]
    price = listed_price(Endpoint(name, provider.model, provider.base_url, 1, None))
    assert 0 < price.input < price.output < 1000


@on_openai
def test_status_tells_what_was_spent_and_a_failed_request_is_free(cli, run, provider):
    provider.fail(Fault(500))
    status = run(*PRICES).json()
    assert status["cost"] == pytest.approx((len(provider.calls) - 1) * A_REQUEST)
    assert f"spent on hosted models: ${status['cost']:.4f}" in cli("status", status["session"]).out


@on_openai
def test_a_model_with_no_price_is_not_called_free(cli, run, provider):
    refused = run("--model", "our-own", "--max-cost", "5")
    assert refused.code and "no price is known" in refused.err and not provider.calls
    assert run("--model", "our-own", "--dry-run").json()["cost"] is None
    status = run("--model", "our-own").json()
    assert (status["cost"], status["unpriced_requests"]) == (None, len(provider.calls))


@on_openai
@pytest.mark.parametrize("flag", ["--max-cost=-1", "--max-cost=nan", "--set=input_price=1"])
def test_bad_amounts_are_refused(run, provider, flag):
    result = run(flag)
    assert result.code and "bad setting" in result.err and not provider.calls


@on_openai
def test_a_dry_run_prices_its_tokens(run, provider):
    found = run(*PRICES, "--dry-run").json()
    dollars = (2 * found["input_tokens"] + 10 * found["output_tokens"]) / 1e6
    assert found["cost"] == pytest.approx(dollars, abs=1e-4) and not provider.calls
    assert 0 < found["cost_range"][0] < found["cost"] < found["cost_range"][1]


@on_openai
def test_a_run_stops_at_its_limit_and_resumes(cli, run, provider):
    stopped = run(*PRICES, "--max-cost", "0.001")
    assert stopped.code == 1 and "raise --max-cost" in stopped.err and not provider.calls
    assert_corrected(cli("resume", stopped.json()["session"], "--max-cost", "1", "--json"))


def test_a_batch_has_one_limit_for_all_its_videos(cli, provider, tmp_path):
    (videos := tmp_path / "videos").mkdir()
    for n in range(3):
        picture = scripted.draw(scripted.street(10 * n))
        scripted.write_video(videos / f"{n}.mp4", [picture] * 2)
    used = {"prompt_tokens": 50_000, "completion_tokens": 0, "total_tokens": 50_000}
    provider.added_to_reply = {"usage": used}
    flags = "--backend", "openai", *PRICES, "--set", "concurrency=1", "--json"

    first = cli("batch", videos, *flags, "--max-cost", "0.65")
    assert first.code == 1 and "raise --max-cost" in first.err
    assert first.json()[0]["state"] != "failed" and first.json()[-1]["action"] == "not_started"
    assert 0.5 < sum(status.cost or 0 for status in Workspace().statuses()) <= 0.65

    assert cli("batch", videos, *flags, "--max-cost", "100").code == 0
    spent = sum(status.cost for status in Workspace().statuses())
    assert spent == pytest.approx(0.1 * len(provider.calls))


def test_racing_workers_never_pass_a_shared_limit(either_store):
    for session in "abcd":
        Store().register(session * 8, {"budget": "one folder"})

    def requests_granted(session):
        account = StoredAccount(Store(), session * 8, "model", Price(1, 0), 10.5)
        for granted in range(20):
            try:
                account.reserve(Usage(input_tokens=1_000_000))
            except CostLimitError:
                return granted
        pytest.fail("the limit stopped nothing")

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(requests_granted, "abcd")) == 10
    assert spent_from(Store().database, "one folder").dollars == 10
