"""The manual's examples, run as they are printed."""

import re
import shutil
from functools import partial

import pytest

from impact_cycle import Models
from impact_cycle.agents.evidence import registry as checks
from impact_cycle.formats import registry as formats
from impact_cycle.memory import kinds
from tests.conftest import ROOT
from tests.support.scripted import street_graph, write_json


@pytest.fixture
def run_example(world, street_video, tmp_path, monkeypatch):
    """Runs the first Python block under a heading, and gives its variables."""
    shutil.copy(street_video, tmp_path / "clip.mp4")
    write_json(tmp_path / "clip.json", street_graph())
    monkeypatch.chdir(tmp_path)
    for module, table in ((kinds, "KINDS"), (checks, "_CHECKS"), (formats, "_FORMATS")):
        monkeypatch.setattr(module, table, dict(getattr(module, table)))

    def run(page, heading):
        text = (ROOT / "docs" / page).read_text(encoding="utf-8").partition(f"## {heading}\n")[2]
        exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], names := {})
        return names

    return run


def test_a_kind_of_claim(run_example):
    session = run_example("extending.md", "A kind of claim")["session"]
    car = next(entity for entity in session.graph().entities if entity.id == "car")
    assert ("state", "parked") in {(said.name, said.value) for said in car.attributes}
    assert session.status().state == "done"


def test_a_model(run_example, world, monkeypatch):
    monkeypatch.setattr("impact_cycle.Models", partial(Models, vision=world.model))
    session = run_example("extending.md", "A model")["session"]
    assert [entity.label for entity in session.graph().entities] == ["car"]
    assert any("blue cars 1" in (entry.model or "") for entry in session.log())


def test_a_format(run_example):
    session = run_example("extending.md", "A format")["session"]
    assert [entity.label for entity in session.graph().entities] == ["person", "bicycle", "car"]


def test_the_graph_in_your_own_program(run_example, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda question: "yes")
    corrected = run_example("studio.md", "In your own program")["corrected"]
    assert len(corrected.entities) == 3 and all(claim.locked for claim in corrected.claims)


def test_the_data_set(run_example):
    names = run_example("data-sets.md", "From Python")
    assert [(c.given, c.actual) for c in names["report"].confusions] == [("car", "truck")]
    assert names["dataset"].report().confusions == ()
