"""The first contact with a provider explains itself."""

import pytest

from impact_cycle import Session
from tests.backends.hosted_runs import KEYS
from tests.support.loopback import Fault


@pytest.fixture
def doctor(cli, provider):
    provider.answer = lambda call, item: ("red", 0.9)

    def doctor(*flags):
        result = cli("doctor", "--json", *flags)
        failed = [finding["detail"] for finding in result.json() if not finding["ok"]]
        assert result.code == bool(failed)
        assert not any(key in result.out + result.err for key in KEYS.values())
        return failed

    return doctor


def test_a_provider_gets_one_request_each_time_and_no_session_is_made(doctor, provider, backend):
    assert doctor("--backend", backend) == doctor("--backend", backend) == []
    assert len(provider.calls) == 2 and not Session.all()


def test_a_wrong_key_is_named(doctor, provider):
    provider.fail(Fault(401, f"Incorrect API key: {KEYS['openai']}"))
    (failure,) = doctor("--backend", "openai")
    assert "check OPENAI_API_KEY" in failure


def test_a_model_that_sees_no_pictures_is_found_out(doctor, provider):
    provider.answer = lambda call, item: ("cannot tell", 0.9)
    (failure,) = doctor("--backend", "openai")
    assert "does this model take pictures" in failure


def test_a_broken_store_does_not_hide_the_rest(doctor, provider, tmp_path):
    (file := tmp_path / "file").touch()
    (failure,) = doctor("--backend", "openai", "--store", file)
    assert "must be a folder" in failure and len(provider.calls) == 1
