from dataclasses import replace

from impact_cycle.agents.evidence.boxes.scene import Scene
from impact_cycle.agents.evidence.boxes.verdicts import along

from .yard import ANN, BOB, CY, footage, moved, walker, witnesses


def verdict(path, others=(BOB, CY), seen=None):
    return along(Scene([path, *others], seen or witnesses(), footage()), path)


def test_a_track_that_strays_for_half_its_length_is_there_and_is_shown_where_it_fits():
    said = verdict(moved(ANN, 0, 49, (2, 0, 2, 0)))
    assert [(found.label, found.score) for found in said.found] == [("person", 0.99)]
    assert (said.frames_found, said.frames_heard) == (10, 20)
    assert said.frame >= 50


def test_a_phantom_is_none_the_less_one_for_crossing_an_object():
    said = verdict(walker("ghost", 180, 20, 0))
    assert said.frames_found == 1
    assert said.found == []


def test_the_detector_s_word_counts_and_not_the_label():
    assert [found.label for found in verdict(replace(ANN, label="dog")).found] == ["person"]


def test_nothing_is_said_against_a_track_that_is_always_hidden():
    hidden = replace(BOB, id="behind", boxes=BOB.boxes - (-10, -20, 10, 20))
    assert verdict(hidden).frames_heard == 0


def test_there_is_no_verdict_without_a_watched_frame_or_a_detector():
    assert verdict(ANN.since(41).before(44)) is None
    assert verdict(ANN, seen=witnesses(detector=False)) is None
