import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from impact_cycle.memory.geometry import iou
from impact_cycle.video.ingest import clock_knots, ingest
from impact_cycle.video.pictures import View, crop, render
from impact_cycle.video.segments import pick_keyframes
from impact_cycle.video.tracking import follow
from impact_cycle.video.working_copy import WorkingCopy
from tests.support.memories import OPEN
from tests.support.scripted import ScriptedDetector, draw, street, write_video


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """Two seconds of riding, three of standing still, then a cut to a still car."""
    folder = tmp_path_factory.mktemp("film")
    pictures = [draw(street(min(frame, 49))) for frame in range(125)]
    pictures += [draw({"car": (20, 20, 120, 90)}, ground=230)] * 50
    footage = ingest(write_video(folder / "film.mp4", pictures), folder / "copy.mp4", keep={13})
    return WorkingCopy(folder / "copy.mp4", footage)


def test_segments_come_from_cuts_and_flow(film):
    segments = [(s.start, s.end, s.shot, s.dynamic) for s in film.footage.segments]
    assert segments == [(0, 54, 0, True), (55, 124, 0, False), (125, 174, 1, False)]


def test_a_dynamic_segment_gives_start_middle_and_end_and_a_stable_one_its_middle(film):
    assert pick_keyframes(film.footage, 9, None) == (0, 25, 50, 90, 150)


def test_keyframes_are_thinned_to_the_budget(film):
    assert pick_keyframes(film.footage, 3, None) == (0, 50, 150)
    assert pick_keyframes(film.footage, 3, 30) == (25, 90, 150)


def test_the_budget_holds_for_each_window(film):
    assert pick_keyframes(film.footage, 1, 3.5) == (25, 90)


def test_the_copy_gives_the_right_frame_in_any_order(film):
    for frame in (45, 13, 0, 30, 10, 15):
        found = {d.label: d.box for d in ScriptedDetector().detect(film.frame(frame), [])[0]}
        assert found["person"][0] == pytest.approx(street(frame)["person"][0], abs=1)
    assert film.footage.time_of(13) == 0.52


def test_a_box_is_followed_both_ways(film):
    for start, end in ((10, 40), (40, 10)):
        (box,) = follow(film, [street(start)["bicycle"]], start, end)
        assert iou(box, street(end)["bicycle"]) > 0.8


@given(st.lists(st.sampled_from([1 / 30, 0.033, 0.034, 0.2, 1.5]), max_size=60))
def test_the_clock_gives_every_frame_its_time(steps):
    times = np.cumsum([0.0, *steps]).tolist()
    footage = OPEN.footage.model_copy(update={"clock": clock_knots(times)})
    assert [footage.time_of(frame) for frame in range(len(times))] == pytest.approx(
        times, abs=0.0016
    )


def test_a_steady_clock_is_two_knots_even_with_rounded_stamps():
    assert len(clock_knots([round(frame / 29.97, 3) for frame in range(10_000)])) == 2


@pytest.mark.parametrize("box", [(5, 5, 5, 5), (-50, -50, -10, -10), (400, 300, 500, 400)])
def test_a_crop_is_never_empty(box):
    assert min(crop(draw({}), box).shape[:2]) >= 8


def test_marks_are_drawn_on_a_copy():
    frame = draw({})
    assert len(np.unique(render(View(0, ((100, 50, 140, 90),), "wide"), frame))) > 1
    assert len(np.unique(frame)) == 1
