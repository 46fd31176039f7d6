"""Against the real services, which costs a few cents: `LIVE=openai,gemini make test-live`."""

import os

import pytest

from impact_cycle.backends.hosted.providers import PROVIDERS
from tests.support import scripted

# Read now, since every test starts without the user's keys.
KEYS = {name: provider.key for name, provider in PROVIDERS.items()}
WANTED = os.environ.get("LIVE", "").split(",")


@pytest.fixture(params=PROVIDERS)
def live(request, monkeypatch):
    if (name := request.param) not in WANTED:
        pytest.skip(f"it calls the real service: ask for it with LIVE={name}")
    variable = PROVIDERS[name].key_variables[0]
    assert KEYS[name], f"LIVE={name} needs {variable}"
    monkeypatch.setenv(variable, KEYS[name])
    return "--backend", name, "--max-cost", "0.5", "--json"


def test_the_service_takes_a_picture_and_our_schema(cli, live):
    result = cli("doctor", *live)
    assert result.code == 0, result.err


def test_the_service_detects_and_verifies_with_usable_replies(cli, live, tmp_path):
    video = scripted.write_video(tmp_path / "street.mp4", [scripted.draw(scripted.street(0))])
    result = cli("run", video, *live)
    assert result.code == 0, result.err
    status = result.json()
    assert status["model_calls"] and status["cost"] > 0
    assert not [warning for warning in status["warnings"] if "could not be used" in warning]
