"""The identity check on arrays, with an oracle for a person."""

from dataclasses import replace

import numpy as np
import pytest

from impact_cycle.agents.evidence.tracks.findings import (
    AddTrack,
    Answered,
    Join,
    RemoveBoxes,
    SetBoxes,
    SplitFrom,
    SwapFrom,
)
from impact_cycle.agents.evidence.tracks.identity import identity_findings
from impact_cycle.agents.evidence.tracks.looks import colours
from impact_cycle.agents.evidence.tracks.paths import Path
from impact_cycle.agents.evidence.tracks.table import BoxTable
from impact_cycle.evals.tracks import oracle
from impact_cycle.evals.tracks.editing import edited
from impact_cycle.evals.tracks.metrics import scores

from .walkers import FRAMES, MEETING, footage, picture, truth, walker

GREEN = truth()[2]
ERRORS = {
    "swap": [SwapFrom("red", "blue", MEETING)],
    "jump": [SplitFrom("red", 30), SwapFrom("red", "green", 30)],
    "in turn": [RemoveBoxes("green", 40, 54), SplitFrom("green", 55)],
    "at once": [AddTrack("person", GREEN.frames[20:70], GREEN.boxes[20:70] + 1)],
}


def seen_in(paths):
    return {
        frame: {
            path.box(at): colours(picture(frame), path.box(at))
            for path in paths
            if (at := path.index_of(frame)) is not None
        }
        for frame in footage().samples
    }


def found_in(paths, answered=(), looks=True):
    return identity_findings(paths, seen_in(paths) if looks else {}, answered, footage())


def answered(finding, answer):
    shown = finding.kind, finding.check, finding.start, finding.end, finding.sightings
    return Answered(*shown, finding.chance, answer, bool(finding.outcomes[answer].repair))


def mended(paths, most, looks=True):
    answers = []
    while len(answers) < most and (found := found_in(paths, answers, looks)):
        answer = oracle.answer("identity", found[0].sightings, (), truth(), paths)
        answers.append(answered(found[0], answer))
        paths = edited(paths, found[0].outcomes[answer].repair)
    return paths


def test_true_tracks_raise_no_doubt_although_they_cross():
    assert found_in(truth()) == []


@pytest.mark.parametrize(
    ("error", "questions"), [("swap", 1), ("jump", 2), ("in turn", 1), ("at once", 1)]
)
@pytest.mark.parametrize("looks", [True, False], ids=["with colours", "geometry alone"])
def test_each_error_is_mended_with_the_fewest_questions(error, questions, looks):
    spoilt = edited(truth(), ERRORS[error])
    assert scores(spoilt, truth()).idf1 < 0.95
    assert scores(mended(spoilt, questions, looks), truth()).idf1 == 1


def test_a_swap_is_one_edit_and_shows_both_sides_of_it():
    (finding, *_) = found_in(edited(truth(), ERRORS["swap"]))
    (swap,) = finding.outcomes["yes"].repair
    assert ({swap.entity, swap.other}, swap.frame) == ({"red", "blue"}, MEETING)
    subject, *candidates = finding.sightings
    assert all((seen.frame < MEETING) != (subject.frame < MEETING) for seen in candidates)
    assert finding.outcomes["no"].repair == (SplitFrom(subject.entity, MEETING),)
    assert sum(outcome.chance for outcome in finding.outcomes.values()) == pytest.approx(1)


@pytest.mark.parametrize("error", ERRORS)
def test_every_answer_leaves_the_sightings_as_it_says_and_is_not_asked_again(error):
    spoilt = edited(truth(), ERRORS[error])
    for finding in found_in(spoilt):
        for answer, outcome in finding.outcomes.items():
            after = edited(spoilt, outcome.repair)
            table = BoxTable(after, footage())
            subject, *candidates = (table.track[table.row_of(seen)] for seen in finding.sightings)
            if answer == "no":
                assert subject not in candidates
            else:
                assert subject == candidates[0 if answer == "yes" else int(answer) - 1]
            again = found_in(after, [answered(finding, answer)])
            assert finding.sightings not in [other.sightings for other in again]


def test_a_refused_join_makes_other_joins_less_likely():
    twice = edited(truth(), [*ERRORS["in turn"], RemoveBoxes("red", 15, 19), SplitFrom("red", 20)])
    first, second = found_in(twice)
    (left,) = found_in(twice, [answered(first, "no")])
    assert left.sightings == second.sightings and left.chance < second.chance


def test_the_join_with_more_boxes_at_stake_comes_first():
    twice = edited(truth(), [SplitFrom("red", 12), SplitFrom("green", 50)])
    assert [finding.end for finding in found_in(twice)] == [50, 12]


def test_a_box_that_strays_and_comes_back_is_no_matter_of_identity():
    stray = SetBoxes("green", GREEN.frames[41:44], GREEN.boxes[41:44] + np.tile([30, 0], 2))
    assert found_in(edited(truth(), [stray])) == []


def test_a_jolt_of_the_camera_is_no_jump():
    jolted = [replace(p, boxes=p.boxes + 15 * (p.frames >= 22)[:, None]) for p in truth()]
    assert found_in(jolted, looks=False) == []


def test_nothing_is_joined_across_a_cut():
    split = edited(truth(), [SplitFrom("green", 60)])
    assert identity_findings(split, {}, (), footage()) != []
    assert identity_findings(split, {}, (), footage(cut=60)) == []


def test_a_sparse_track_is_filled_on_its_own_frames_only():
    pieces = [
        walker("a", 60.0, 1, frames=range(0, 40, 5)),
        walker("b", 60.0, 1, frames=range(55, FRAMES, 5)),
    ]
    (finding,) = found_in(pieces, looks=False)
    join, fill = finding.outcomes["yes"].repair
    assert (join, fill.frames.tolist()) == (Join("b", into="a"), [40, 45, 50])
    assert fill.boxes[:, 0] == pytest.approx([100, 105, 110])


@pytest.mark.parametrize("seed", range(20))
def test_odd_tracks_give_sound_findings(seed):
    """Single boxes, boxes with no area, holes, and tracks that lie exactly on each other."""
    rng = np.random.default_rng(seed)
    paths = []
    for number in range(rng.integers(1, 6)):
        frames = np.unique(rng.integers(0, FRAMES, rng.choice([1, 2, 30, 200])))
        corner = rng.choice([0.0, 100.0]) + rng.normal(0, rng.choice([0, 8]), (len(frames), 2))
        paths.append(
            Path(f"t{number}", "cup", frames, np.hstack([corner, corner + rng.choice([0, 30])]))
        )
    with np.errstate(all="raise", under="ignore"):
        found = found_in(paths)
    for finding in found:
        assert 0 < finding.chance < 1 and finding.stake > 0 and 2 <= len(finding.sightings) <= 6
        for outcome in finding.outcomes.values():
            assert edited(paths, outcome.repair)


def test_tracks_that_are_cut_off_for_a_stretch_do_not_make_the_file_untidy():
    stretch = [path.since(19).before(82) for path in truth()]
    assert BoxTable(stretch, footage()).untidiness == 4 / 12  # Green walks along the edge.
    assert BoxTable(stretch, footage(), (20, 80)).untidiness == 0
