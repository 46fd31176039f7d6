"""A gap between two boxes is a hole only where somebody looked."""

import pytest

from impact_cycle.memory.sampling import Sampling


def test_a_gap_is_a_hole_if_a_labelled_frame_lies_in_it():
    sampling = Sampling.on([0, 1, 4, 5, 10, 15])
    assert sampling.held_spans([0, 1, 4, 5, 10, 12, 15]) == [(0, 15)]
    assert sampling.held_spans([0, 4, 5, 15]) == [(0, 0), (4, 5), (15, 15)]
    assert Sampling.on(range(9)).held_spans([1, 2, 4]) == [(1, 2), (4, 4)]
    assert sampling.held_spans([]) == []


@pytest.mark.parametrize(
    ("frames", "spans"),
    [
        ([3, 4, 5, 9, 10], [(3, 5), (9, 10)]),
        ([0, 6, 12, 17, 23, 35, 41], [(0, 23), (35, 41)]),
        ([0, 7, 30], [(0, 30)]),
        ([0, 20], [(0, 20)]),
    ],
)
def test_a_file_that_does_not_say_is_judged_by_its_steps(frames, spans):
    assert Sampling.guessed([frames]).held_spans(frames) == spans
