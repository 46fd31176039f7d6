"""The manual's examples, run as they are printed."""

import json
import re
import shlex
import shutil
from functools import partial

import pytest

from impact_cycle import Models, Session, edits
from impact_cycle.agents.evidence import registry as checks
from impact_cycle.formats import registry as formats
from impact_cycle.memory import kinds
from tests.conftest import ROOT
from tests.support.data_sets import write_streets
from tests.support.exporting import wedge
from tests.support.scripted import HEIGHT, WIDTH, street, street_graph, write_json
from tests.support.yard import ColourEmbedder


def blocks(language, page, heading):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8").partition(f"# {heading}\n")[2]
    return re.findall(rf"```{language}\n(.*?)```", text.partition("\n## ")[0], re.DOTALL)


@pytest.fixture
def run_example(world, street_video, tmp_path, monkeypatch):
    """Runs the first Python block under a heading, and gives its variables."""
    shutil.copy(street_video, tmp_path / "clip.mp4")
    write_json(tmp_path / "clip.json", street_graph())
    monkeypatch.chdir(tmp_path)
    for module, table in ((kinds, "KINDS"), (checks, "_CHECKS"), (formats, "_FORMATS")):
        monkeypatch.setattr(module, table, dict(getattr(module, table)))

    def run(page, heading):
        exec(blocks("python", page, heading)[0], names := {})
        return names

    return run


@pytest.fixture
def walk_through(run_example, cli):
    """Runs the commands under a heading, but for `review`, which serves until it is stopped."""

    def walk(heading):
        printed = ""
        for line in "".join(blocks("sh", "walk-throughs.md", heading)).splitlines():
            program, *words = shlex.split(line)
            assert program == "impact-cycle"
            words = [Session.all()[0].id if word == "SESSION" else word for word in words]
            result = cli(*words, *["--help"] * (words[0] == "review"))
            assert result.code == 0, f"{line}: {result.err}"
            printed += result.out
        return printed

    return walk


def test_checking_a_vendors_tracks(walk_through, tmp_path):
    assert "spot check of boxes" in walk_through("Check a vendor's tracks")
    assert 'label="bicycle"' in (tmp_path / "fixed.xml").read_text()
    assert "clip.mp4" in (tmp_path / "report.html").read_text()


def test_labelling_a_raw_video(walk_through, tmp_path):
    assert "Watch the result: preview.mp4" in walk_through("Label a raw video")
    assert b"moov" in (tmp_path / "preview.mp4").read_bytes()
    assert len(list((tmp_path / "dataset" / "labels").rglob("*.txt"))) == 10


def test_running_a_data_set(walk_through, world, tmp_path):
    world.embedder = ColourEmbedder()
    (tmp_path / "labels").mkdir()
    for video in write_streets(tmp_path / "videos", 2):
        write_json(tmp_path / "labels" / f"{video.stem}.json", street_graph())
    assert "All 6 track(s) were compared" in walk_through("Run a data set with a team")
    assert len(list((tmp_path / "dataset").rglob("*.jpg"))) == 100


def test_one_claim(run_example, tmp_path):
    write_json(tmp_path / "vendor.json", street_graph(car="bus"))
    names = run_example("concepts.md", "How it works, in one claim")
    assert names["story"][-2:] == [("arbitration", "escalate"), ("human:me", "rewrite")]
    assert names["session"].memory.label_of("car") == "bus"


def test_each_edits_json(unwatched):
    graph = json.dumps(street_graph())
    for number, name in enumerate(("person", "bicycle", "car"), 1):
        graph = re.sub(rf'("(?:id|subject|object)": )"{name}"', rf'\1"e{number}"', graph)
    graph = json.loads(graph)
    graph["entities"][2]["boxes"][0]["mask"] = wedge(street(0)["car"], WIDTH, HEIGHT).to_json()
    session = unwatched(graph, ontology="coco")
    shown = [json.loads(line) for line in blocks("jsonl", "review.md", "Edits")[0].splitlines()]
    for edit in shown:
        before = session.memory.revision
        assert session.apply(edit).revision > before, edit
    kinds = (getattr(edits, name) for name in edits.__all__)
    assert {edit["op"] for edit in shown} == {
        kind.model_fields["op"].default for kind in kinds if hasattr(kind, "model_fields")
    }


def test_every_link_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}

    broken = []
    for page in (ROOT / "README.md", *(ROOT / "docs").glob("*.md")):
        for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text(encoding="utf-8")):
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert broken == []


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
