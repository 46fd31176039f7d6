import json

import pytest

from impact_cycle import InputError, Session, Workspace
from impact_cycle.storage.embeddings import Example, examples_in, replace_examples
from tests.support.grid import label
from tests.support.scripted import street_graph


def labels(sessions):
    return [[entity.label for entity in session.graph().entities] for session in sessions]


def test_a_rename_changes_names_and_nothing_else(either_store, streets, dataset):
    ontology, status = streets[0].memory.ontology, streets[0].status()
    done = dataset.rename_class(" Car", "automobile", supervisor="Ada")
    assert (done.summary, done.made) == ("renamed car to automobile", 2)
    assert labels(streets)[1] == ["person", "automobile", "automobile"]
    now = streets[0].memory.ontology
    assert now.labels_meant_by("car") == now.labels_meant_by("taxi") == ("automobile",)
    assert "automobile" in label(streets[0], "bicycle").candidates
    assert (
        streets[0].status().claims == status.claims
        and streets[0].status().revision == status.revision + 1
    )
    step = streets[0].history(1)[0]
    assert (step.actor, step.summary) == ("Ada", "renamed the class car to automobile")
    report = dataset.report()
    assert (report.total.found, report.deciders, report.classes[0].name) == (0, (), "automobile")
    assert b'"automobile"' in next(iter(streets[0].export("coco").files.values()))

    car = label(streets[0], "car").id
    streets[0].apply({"op": "accept", "claim": car}, supervisor="Bo")
    assert dataset.undo(done.id).left == ()
    assert labels(streets)[1] == ["person", "car", "car"] and streets[0].memory.ontology == ontology
    assert (label(streets[0], "car").value, label(streets[0], "car").locked) == ("car", True)
    assert dataset.report().total.found == 0


def test_merged_classes_part_again_but_for_what_was_decided_since(streets, dataset):
    done = dataset.merge_class("car", "bicycle")
    assert labels(streets) == [["person", "bicycle", "bicycle"]] * 2
    assert "car" not in [use.name for use in dataset.classes()]
    streets[1].apply({"op": "accept", "claim": label(streets[1], "bicycle").id})
    dataset.undo(done.id)
    assert labels(streets) == [["person", "bicycle", "car"]] * 2


def test_an_interrupted_change_goes_on_and_is_undone_as_one(streets, dataset, monkeypatch):
    record, allowed = Session.record, iter(range(1))

    def dying(*given, **named):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return record(*given, **named)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Session, "record", dying)
        dataset.rename_class("car", "auto")
    anew = Workspace().dataset
    assert anew.undoable("classes").stage == "begun"
    assert [anew.rename_class("car", "auto").made for _ in range(2)] == [1, 0]
    assert anew.undo(anew.undoable("classes").id).made == 2
    assert anew.undoable("classes") is None and labels(streets)[0][2] == "car"


def test_an_added_class_is_offered_and_stays_while_it_is_in_use(streets, dataset):
    done = dataset.add_class("forklift")
    streets[0].apply({"op": "rewrite", "claim": label(streets[0], "car").id, "value": "forklift"})
    (left,) = dataset.undo(done.id).left
    assert "labelled 'forklift' by now" in left.why
    assert ["forklift" in s.memory.ontology.labels for s in streets] == [True, False]


def test_an_edit_that_is_taken_back_after_a_rename_gets_the_new_name(streets, dataset):
    session, car = streets[0], label(streets[0], "car").id
    revision = session.record({"op": "rewrite", "claim": car, "value": "bus"})
    dataset.rename_class("car", "auto")
    assert [(c.given, c.actual) for c in dataset.report().confusions] == [("auto", "bus")]
    session.apply({"op": "take_back", "revision": revision})
    assert label(session, "car").value == "auto"


def test_a_rename_asks_no_model_and_is_no_error_in_a_spot_check(world, start):
    session = start(street_graph(), ontology="coco")
    session.apply({"op": "spot_check", "size": 100})
    probes = session.status().probes
    Workspace().dataset.rename_class("car", "auto")
    assert {e.value for e in session.memory.evidence_for(label(session, "car").id)} == {"auto"}
    while questions := session.questions():
        session.record({"op": "answer", "question": questions[0].id, "value": "yes"})
    status = session.status()
    assert (status.spot_check.wrong, status.probes) == (0, probes) and status.spot_check.answered


def test_what_cannot_be_meant_is_refused(streets, dataset, cli):
    for change, cause in [
        (lambda: dataset.rename_class("carr", "auto"), "did you mean 'car'"),
        (lambda: dataset.rename_class("car", "Truck"), "merge the two"),
        (lambda: dataset.rename_class("car", " "), "at least 1 character"),
        (lambda: dataset.merge_class("car", "car"), "already"),
        (lambda: dataset.merge_class("car", "lorry"), "not among"),
        (lambda: dataset.add_class("Dog"), "every session has"),
    ]:
        with pytest.raises(InputError, match=cause):
            change()
    assert cli("undo-class").code == 2


def test_the_commands_name_a_session_that_must_wait(streets, street_video, cli):
    late = Session.create(street_video, settings=streets[0].settings)
    result = cli("merge-class", "car", "truck", "--supervisor", "Ada")
    assert result.code == 1 and "still building" in result.out and "in 2 sessions" in result.out
    assert "Ada merged car into truck, which is unfinished" in cli("classes").out
    late.resume()
    assert cli("merge-class", "car", "truck", "--json").json()["made"] == 1
    assert json.loads(cli("undo-class", "--json").out)["made"] == 3


def test_example_pictures_follow_their_class(streets, dataset):
    database = streets[0].store.database
    shown = [Example(name, name, "any", "a.png", "human:Ada", b"") for name in ("car", "truck")]
    replace_examples(database, [], shown)
    done = dataset.merge_class("car", "truck")
    assert [example.label for example in examples_in(database)] == ["truck", "truck"]
    dataset.undo(done.id)
    assert examples_in(database) == shown
