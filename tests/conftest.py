import json
import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers

from impact_cycle import ImpactCycleError, Models, Session, Settings
from impact_cycle.graph_flow.models import use_models
from tests.support import postgres, scripted
from tests.support.segmenter import ScriptedSegmenter

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"

os.environ.update(
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
    LANGGRAPH_CLI_NO_ANALYTICS="1",
    LANGGRAPH_NO_VERSION_CHECK="true",
    HF_HUB_DISABLE_TELEMETRY="1",
)
hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# It would also draw from the literals of whichever modules are loaded, and so from run to run.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """Every test has a store of its own, and none of the user's settings or keys."""
    for name in list(os.environ):
        if name.startswith(("IMPACT_CYCLE_", "PG", "OPENAI_", "GOOGLE_", "GEMINI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("IMPACT_CYCLE_STORE", str(tmp_path / "store"))
    # With PostgreSQL, the working copies and the cache go to the user's data folder.
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    return tmp_path / "store"


@pytest.fixture(scope="session")
def cluster():
    if why := postgres.missing():
        (pytest.fail if os.environ.get("REQUIRE_POSTGRES") else pytest.skip)(why)
    with postgres.running_postgres() as running:
        yield running


@pytest.fixture
def postgres_url(cluster, store, monkeypatch):
    """The test's store is an empty database, in place of the folder."""
    from impact_cycle.storage.postgres.server import server_at

    monkeypatch.setenv("IMPACT_CYCLE_STORE", url := cluster.new_database())
    yield url
    with suppress(ImpactCycleError):
        server_at(url, os.getpid()).close()
    postgres.sql(cluster.url(), f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def either_store(request, store):
    """Runs the test on both databases. It comes before any fixture that makes a session."""
    return request.getfixturevalue("postgres_url") if request.param == "postgres" else store


@pytest.fixture(scope="session")
def shared_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared/data is not here")
    return SHARED / "data"


@pytest.fixture(scope="session")
def street_video(tmp_path_factory):
    pictures = (scripted.draw(scripted.street(frame)) for frame in range(scripted.FRAMES))
    return scripted.write_video(tmp_path_factory.mktemp("media") / "street.mp4", pictures)


@pytest.fixture
def world():
    """Scripted models in place of the local ones."""
    with use_models(world := scripted.World()):
        yield world


@pytest.fixture
def start(street_video, tmp_path):
    """Run a session on the street, from a graph if one is given."""

    def start(graph=None, video=street_video, **settings):
        path = graph and scripted.write_json(tmp_path / "graph.json", graph)
        session = Session.create(video, graph=path, settings=Settings(**settings))
        session.run()
        return session

    return start


@pytest.fixture
def waiting(start):
    """A session in which every claim of the street's graph is a question."""
    return start(scripted.street_graph(), backend="none")


@pytest.fixture
def unwatched(start):
    """Starts a session in which no model and no check of tracks runs."""
    return partial(start, backend="none", method={"check_tracks": False})


@pytest.fixture
def segmenter():
    """A scripted one in place of SAM."""
    with use_models(Models(segmenter=(scripted_one := ScriptedSegmenter()))):
        yield scripted_one


@pytest.fixture
def cli(monkeypatch, capsys):
    """The command line in this process. Gives the exit code and both outputs."""
    from impact_cycle.cli import main

    def cli(*arguments):
        capsys.readouterr()
        monkeypatch.setattr(sys, "argv", ["impact-cycle", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        out, err = capsys.readouterr()
        return SimpleNamespace(code=exit.value.code, out=out, err=err, json=lambda: json.loads(out))

    return cli
