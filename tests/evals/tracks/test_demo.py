from pathlib import Path

from impact_cycle.evals.tracks import demo


def test_each_error_that_the_demo_names_is_in_its_graph():
    trial, in_words = demo.spoilt(Path("bikes.mp4"))
    assert len(in_words) == len(trial.errors) == 5
    for error in trial.errors:
        assert not trial.clip.is_gone(error, trial.graph)
        assert trial.clip.is_gone(error, trial.clip.case.truth)
