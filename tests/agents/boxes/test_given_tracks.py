"""Existence and label are judged along the whole track, and after its identity."""

from dataclasses import replace

import pytest

from impact_cycle.agents.evidence.tracks.findings import SwapFrom
from impact_cycle.evals.tracks.editing import edited, paths_of

from .test_sweeps import BICYCLE, CAR, PERSON, Glancing, graph


def labels(session):
    return {path.id: path.label for path in paths_of(session.graph())}


@pytest.fixture
def watching(world):
    world.detector = Glancing()
    return world


def test_a_label_that_is_wrong_all_along_is_corrected(watching, start):
    session = start(graph(PERSON, BICYCLE, replace(CAR, label="bus")))
    assert (labels(session)["car"], session.questions()) == ("car", [])


def test_a_label_that_the_detector_doubts_on_two_frames_is_asked_about(watching, start):
    session = start(graph(PERSON, BICYCLE, replace(CAR, label="bus").before(10)))
    assert labels(session)["car"] == "bus"
    assert "label" in {question.kind for question in session.questions()}


@pytest.mark.parametrize("watched", [True, False])
def test_a_swapped_track_keeps_its_label_and_the_swap_is_asked_first(world, start, watched):
    world.detector = Glancing() if watched else world.detector
    session = start(graph(*edited([PERSON, BICYCLE, CAR], [SwapFrom("person", "bicycle", 7)])))
    assert labels(session) == {name: name for name in ("person", "bicycle", "car")}
    first = session.questions()[0]
    assert first.kind == "identity"
    session.answer(first.id, "yes")
    assert session.questions() == []
    assert paths_of(session.graph())[0].boxes.tolist() == PERSON.boxes.tolist()


def test_a_track_on_nothing_stays_until_a_person_answers_and_ranks_by_its_boxes(watching, start):
    ghost = replace(CAR, id="ghost", boxes=CAR.boxes - (0, 95, 0, 95))
    session = start(graph(PERSON, BICYCLE.before(45), CAR, ghost))
    first = session.questions()[0]
    assert (first.kind, first.sightings[0].entity) == ("exist", "ghost")
    assert "ghost" in labels(session)
