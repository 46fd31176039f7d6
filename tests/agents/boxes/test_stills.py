from dataclasses import replace

import pytest

from .yard import ANN, BOB, CY, assert_same, footage, found, moved, repaired, walker, witnesses

THREE = tuple(path.before(1) for path in (ANN, BOB, CY))


def on_a_picture(paths, truth=THREE, detector=True):
    return found(paths, witnesses(truth, detector, (0,)), video=footage(1))


def test_right_boxes_raise_no_doubt():
    assert on_a_picture(THREE) == []


@pytest.mark.parametrize(
    ("check", "by"),
    [("loose", (-0.3, -0.2, 0.3, 0.2)), ("tight", (0, 0, 0, -0.5)), ("jump", (0.4, 0, 0.4, 0))],
)
def test_a_sloppy_box_gets_the_detector_s(check, by):
    paths = [moved(THREE[0], 0, 0, by), *THREE[1:]]
    (finding,) = on_a_picture(paths)
    assert (finding.kind, finding.check) == ("box", check)
    assert_same(repaired(paths, finding)[0], THREE[0], 0.99)
    assert on_a_picture(paths, detector=False) == []


def test_a_box_that_is_left_out_is_suggested():
    (finding,) = on_a_picture(THREE[:2])
    assert (finding.kind, finding.sightings[0].box) == ("missing", THREE[2].box(0))


def test_a_file_that_passes_over_several_kinds_is_asked_only_about_its_own():
    things = [
        walker(kind, 100 * n, 140, 0, [0], kind) for n, kind in enumerate(("dog", "car", "chair"))
    ]
    asked = on_a_picture(THREE[:2], (*THREE, *things))
    assert [finding.outcomes["yes"].repair[0].label for finding in asked] == ["person"]
    (finding,) = on_a_picture(THREE[:2], (*THREE[:2], replace(THREE[2], label="dog")))
    assert finding.outcomes["yes"].repair[0].label == "dog"
