"""Models of the user's own, and what a session says of what its models cannot do."""

import pytest

from impact_cycle import InputError, Session, Settings
from impact_cycle.backends.protocols import Models
from impact_cycle.graph_flow.model_warnings import unfitted_models
from impact_cycle.graph_flow.models import in_force
from tests.support.scripted import DETR, ScriptedDetector, ScriptedModel, street_graph


@pytest.fixture
def ontology(tmp_path):
    def write(*labels):
        (path := tmp_path / "mine.toml").write_text(f"labels = {list(labels)}\npredicates = []")
        return str(path)

    return write


def test_own_models_are_named_in_the_evidence_and_never_replaced_unasked(street_video):
    models = Models(ScriptedModel(), ScriptedDetector())
    models.detector.profile = DETR
    session = Session.create(street_video, models=models)
    session.run()
    named = {(e.evidence.source, e.evidence.model) for e in session.log() if e.evidence}
    assert {("model", "scripted model"), ("detector", "scripted detector")} <= named
    assert in_force(session.settings, models).method == Settings().method
    with pytest.raises(InputError, match="model of your own, 'scripted model'"):
        Session(session.id).apply({"op": "rewrite", "claim": "c2", "value": "dog"})
    assert Session(session.id, models=models).resume().state != "failed"


def test_a_model_with_no_fit_is_named_unless_the_user_brings_one(world, start):
    assert start(street_graph()).status().warnings == ()
    world.model.profile = None
    (warning,) = start(street_graph()).status().warnings
    assert "no weights were fitted for scripted model" in warning
    assert not unfitted_models(Settings(method={"weights": {"rel": {"global_audit": 1}}}))


def test_a_hosted_verifier_is_the_only_one_without_a_fit():
    (warning,) = unfitted_models(Settings(global_audit={"backend": "openai", "model": "m-1"}))
    assert "fitted for m-1, so" in warning


@pytest.mark.parametrize("dry", [(), ("--dry-run",)], ids=["run", "dry run"])
def test_an_ontology_that_the_detector_cannot_find_is_refused(
    cli, world, street_video, ontology, dry
):
    world.detector.profile = DETR
    result = cli("run", street_video, "--ontology", ontology("forklift", "pallet"), *dry)
    said = " ".join(result.err.split())
    assert result.code == 2 and "labels: forklift, pallet" in said and "--detector" in said
    assert Session.all() == []


@pytest.mark.parametrize("dry", [(), ("--dry-run",)], ids=["run", "dry run"])
def test_the_labels_that_it_cannot_find_are_named(cli, world, street_video, ontology, dry):
    world.detector.profile = DETR
    result = cli("run", street_video, "--ontology", ontology("car", "pallet"), "--json", *dry)
    (warning,) = result.json()["warnings"]
    assert "cannot find 1 of the ontology's 2 labels: pallet." in warning


def test_a_given_graph_needs_no_label_found(world, start, ontology):
    world.detector.profile = DETR
    graph = {"entities": street_graph(person="forklift")["entities"][:1]}
    assert start(graph, ontology=ontology("forklift")).status().warnings == ()


def test_a_detector_of_unknown_labels_says_what_it_found_instead(world, start, ontology):
    (warning,) = start(ontology=ontology("forklift")).status().warnings
    assert "none of the ontology's labels, only bicycle, car, person" in warning
