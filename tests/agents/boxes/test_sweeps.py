"""The checks of boxes in a session: the questions, and what their answers do."""

from dataclasses import replace

import numpy as np
import pytest

from impact_cycle import edits
from impact_cycle.agents.evidence.boxes import sweeps
from impact_cycle.backends.protocols import Detection, Usage
from impact_cycle.evals.tracks.editing import graph_of, paths_of
from impact_cycle.memory.scene import SceneGraph
from tests.support import scripted

from .yard import assert_same, without

TRUTH = SceneGraph.model_validate(scripted.street_graph())
PERSON, BICYCLE, CAR = paths_of(TRUTH)


class Glancing(scripted.ScriptedDetector):
    profile = scripted.DETR
    glances = 0

    def glance(self, picture, labels):
        self.glances += 1
        found, _ = self.detect(picture, labels)
        return [Detection(label=d.label, score=0.99, box=d.box) for d in found], Usage(calls=1)


@pytest.fixture
def watching(world):
    world.detector = Glancing()
    return world


def graph(*paths):
    return graph_of(paths, TRUTH).model_dump(mode="json")


def jumped(path, first, last):
    boxes = path.boxes.copy()
    boxes[first : last + 1] += (70, -30, 70, -30)
    return replace(path, boxes=boxes)


def of_boxes(session):
    return [question for question in session.questions() if question.kind in ("box", "missing")]


def test_right_tracks_cost_no_question_and_no_look_of_the_vision_model(watching, start):
    session = start(graph(PERSON, BICYCLE, CAR))
    assert session.questions() == []
    assert watching.model.asked == []
    assert watching.detector.glances == 10


def test_each_error_is_one_question_whose_answer_mends_it(watching, start):
    session = start(graph(jumped(PERSON, 21, 32), BICYCLE.before(31), CAR))
    missing, box = of_boxes(session)
    assert (missing.kind, missing.start, missing.end) == ("missing", 31, 49)
    assert (box.kind, box.start, box.end, box.sightings[0].entity) == ("box", 21, 32, "person")
    session.answer(missing.id, "yes")
    session.answer(of_boxes(session)[0].id, "no")
    for path, true in zip(paths_of(session.graph()), (PERSON, BICYCLE, CAR), strict=True):
        assert_same(path, true, 0.7)
    assert session.questions() == []
    assert watching.detector.glances == 10


def test_a_box_that_a_person_passes_stays_and_is_not_asked_about_again(start):
    given = jumped(PERSON, 21, 32)
    session = start(graph(given, BICYCLE, CAR), backend="none")
    (question,) = of_boxes(session)
    session.answer(question.id, "yes")
    assert of_boxes(session) == []
    assert np.array_equal(paths_of(session.graph())[0].boxes, given.boxes)


def test_without_a_model_the_coverage_says_what_was_not_looked_for(start):
    session = start(graph(PERSON, BICYCLE, CAR), backend="none")
    spans = {coverage.check: coverage.spans for coverage in session.memory.coverage()}
    assert spans["holes in tracks"] == ((0, 49),)
    assert spans["objects that are left out"] == ()


def test_an_error_across_two_stretches_is_asked_about_once(watching, start, monkeypatch):
    monkeypatch.setattr(sweeps, "STRETCH", 1.0)
    session = start(graph(jumped(PERSON, 21, 32), without(BICYCLE, 18, 30), CAR))
    asked = sorted((question.kind, question.start, question.end) for question in of_boxes(session))
    assert asked == [("box", 21, 32), ("missing", 18, 30)]


def test_a_box_that_strays_and_returns_draws_one_question(start):
    session = start(graph(jumped(PERSON, 21, 32), BICYCLE, CAR), backend="none")
    assert [q.kind for q in session.questions() if q.kind in ("box", "identity")] == ["box"]


@pytest.mark.parametrize("frame", [25, 49])
def test_a_box_that_a_person_set_raises_no_doubt(watching, start, frame):
    session = start(graph(PERSON, BICYCLE, CAR))
    box = jumped(PERSON, frame, frame).box(frame)
    session.apply(edits.SetBox(entity="person", frame=frame, box=box))
    assert session.questions() == []


def test_a_repair_leaves_a_box_that_a_person_set(watching, start):
    given = jumped(PERSON, 21, 32)
    session = start(graph(given, BICYCLE, CAR))
    box = tuple(side + 1 for side in given.box(22))
    session.apply(edits.SetBox(entity="person", frame=22, box=box))
    session.answer(of_boxes(session)[0].id, "no")
    mended = paths_of(session.graph())[0]
    assert (mended.box(22), mended.box(23)) == (box, pytest.approx(PERSON.box(23), abs=1))
