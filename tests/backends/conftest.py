import pytest

from impact_cycle.backends.hosted import client as hosted_client
from tests.backends.hosted_runs import KEYS
from tests.support import scripted
from tests.support.loopback import running_provider


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEYS["openai"])
    monkeypatch.setenv("GOOGLE_API_KEY", KEYS["gemini"])
    monkeypatch.setattr(hosted_client, "FIRST_WAIT", 0.01)
    with running_provider() as provider:
        # Whatever a test forgets to say, nothing goes to a provider's real address.
        monkeypatch.setenv("OPENAI_BASE_URL", provider.urls["openai"])
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", provider.urls["gemini"])
        yield provider


@pytest.fixture(params=["openai", "gemini"])
def backend(request):
    return request.param


@pytest.fixture
def run(cli, provider, backend, street_video, tmp_path):
    """Verify the street's graph, in which the car is called a bus."""
    graph = scripted.write_json(tmp_path / "graph.json", scripted.street_graph(car="bus"))
    where = "--backend", backend, "--base-url", provider.urls[backend]
    return lambda *flags: cli("run", street_video, "--graph", graph, *where, "--json", *flags)
