"""The identity check in a session, with no model."""

import pytest

from impact_cycle import Session, Settings, edits
from impact_cycle.agents.construction import first_sweep
from impact_cycle.agents.evidence.tracks import check
from impact_cycle.agents.evidence.tracks.findings import SplitFrom
from impact_cycle.evals.tracks.editing import edited, graph_of, paths_of
from impact_cycle.evals.tracks.metrics import scores
from impact_cycle.memory.scene import SceneGraph
from impact_cycle.workspace import forecast
from tests.support.scripted import street_graph

from .test_identity import ERRORS
from .walkers import FRAMES, truth, walker


@pytest.fixture
def checked(walkers_video, tmp_path):
    def run(paths, **method):
        file = tmp_path / "given.json"
        file.write_text(graph_of(paths, SceneGraph(entities=())).model_dump_json())
        settings = Settings(backend="none", method=method)
        session = Session.create(walkers_video, graph=file, settings=settings)
        session.run()
        return session

    return run


def doubts(session):
    return [question for question in session.questions() if question.kind == "identity"]


def idf1(session):
    return scores(paths_of(session.graph()), truth()).idf1


def coverage(session):
    return next(c for c in session.status().coverage if c.check == check.LOOKED_FOR)


@pytest.mark.parametrize("error", ["swap", "in turn", "at once"])
def test_one_key_mends_it_and_undo_brings_the_question_back(checked, error):
    spoilt = edited(truth(), ERRORS[error])
    session = checked(spoilt)
    question = doubts(session)[0]
    assert idf1(session) == scores(spoilt, truth()).idf1 < 1
    session.answer(question.id, "yes")
    assert (idf1(session), doubts(session)) == (1, [])
    session.apply(edits.Undo())
    assert idf1(session) < 1 and doubts(session)[0] == question


def test_clean_tracks_are_covered_and_get_no_question(checked):
    session = checked(truth())
    assert (doubts(session), coverage(session).spans) == ([], ((0, FRAMES - 1),))


def test_an_edit_that_makes_an_error_is_checked(checked):
    session = checked(truth())
    session.apply(edits.Swap(entity="red", other="green", frame=30))
    assert (doubts(session)[0].start, doubts(session)[0].end) == (29, 30)


def test_nobody_is_asked_to_join_what_they_split(checked):
    session = checked(truth())
    session.apply(edits.Split(entity="green", frame=50))
    assert doubts(session) == []


def test_stretches_find_each_error_once_and_repair_whole_tracks(checked, monkeypatch):
    monkeypatch.setattr(check, "STRETCH_SECONDS", 0.8)
    monkeypatch.setattr(check, "CONTEXT_SECONDS", 1.0)
    session = checked(edited(truth(), [SplitFrom("green", 20), SplitFrom("red", 81)]))
    assert sorted(question.end for question in doubts(session)) == [20, 81]
    for _ in range(2):
        session.answer(doubts(session)[0].id, "yes")
    assert idf1(session) == 1


def test_boxes_that_lie_too_far_apart_are_said_to_be_unchecked(checked):
    found = coverage(checked([walker("a", 40.0, 2, frames=range(0, FRAMES, 25))]))
    assert found.spans == () and "apart" in found.note


def test_it_can_be_switched_off_and_made_up_for_by_verify(checked):
    session = checked(edited(truth(), ERRORS["swap"]), check_tracks=False)
    assert (doubts(session), session.status().coverage) == ([], ())
    session.configure(Settings(backend="none"))
    session.apply(edits.Verify())
    assert doubts(session) and coverage(session).spans


def test_the_dry_run_counts_the_detectors_glances(walkers_video, tmp_path):
    file = tmp_path / "given.json"
    file.write_text(graph_of(truth(), SceneGraph(entities=())).model_dump_json())
    on, off = (
        forecast(walkers_video, file, Settings(backend="local", method={"check_tracks": wanted}))
        for wanted in (True, False)
    )
    assert on.local_calls - off.local_calls == 20 - len(off.keyframes)


def test_very_many_boxes_wait_for_verify_and_a_warning_says_so(start, monkeypatch):
    monkeypatch.setattr(first_sweep, "MOST_BOXES_SWEPT", 149)
    session = start(street_graph(), backend="none")
    assert not session.status().coverage and "`verify`" in session.status().warnings[0]
    assert session.apply(edits.Verify()).coverage
