"""The metrics, the oracle and the planted errors."""

import numpy as np
import pytest

from impact_cycle.agents.evidence.tracks.findings import RemoveBoxes, Sighted, SplitFrom
from impact_cycle.evals.tracks import oracle, planting
from impact_cycle.evals.tracks.editing import edited
from impact_cycle.evals.tracks.metrics import scores
from impact_cycle.memory.scene import FrameBox
from tests.agents.tracks.walkers import RATE, truth, walker

RED, BLUE, GREEN = TRUTH = truth()
NOTHING = Sighted(None, 10, (290, 0, 310, 20))


def shown(path, frame):
    return Sighted(path.id, frame, path.box(frame))


def test_a_track_cut_in_half_scores_as_worked_by_hand():
    found = scores(edited([GREEN], [SplitFrom("green", 50)]), [GREEN])
    assert (found.idf1, found.switches, found.perfect_idf1) == (0.5, 1, 1)
    assert found.hota == pytest.approx(0.5**0.5)


def test_a_box_on_something_to_ignore_counts_neither_way():
    mirrored = walker("mirrored", 280.0, 0)
    ignore = [FrameBox(frame=frame, box=mirrored.box(frame)) for frame in range(100)]
    assert scores([GREEN, mirrored], [GREEN]).idf1 == pytest.approx(2 / 3)
    assert scores([GREEN, mirrored], [GREEN], ignore).idf1 == 1


@pytest.mark.parametrize(
    ("kind", "sightings", "answer"),
    [
        ("identity", [shown(RED, 0), shown(RED, 90), shown(BLUE, 90)], "yes"),
        ("identity", [shown(RED, 0), shown(BLUE, 90), NOTHING, shown(RED, 90)], "3"),
        ("identity", [shown(RED, 0), shown(BLUE, 90)], "no"),
        ("identity", [NOTHING, NOTHING], "no"),
        ("box", [shown(RED, 10)], "yes"),
        ("box", [NOTHING], "no"),
        ("missing", [shown(GREEN, 10)], "yes"),
        ("missing", [shown(GREEN, 50)], "no"),
        ("rel", [shown(RED, 10)], None),
    ],
)
def test_the_oracle_answers_from_the_sightings(kind, sightings, answer):
    present = edited(TRUTH, [RemoveBoxes("green", 0, 20)])
    assert oracle.answer(kind, sightings, (), TRUTH, present) == answer


@pytest.mark.parametrize("kind", planting.KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_a_planted_error_is_there_until_it_is_mended(kind, seed):
    spoilt, mixup = planting.plant(TRUTH, kind, np.random.default_rng(seed), (), RATE)
    assert scores(spoilt, TRUTH).idf1 < 1
    assert not planting.gone(mixup, TRUTH, spoilt) and planting.gone(mixup, TRUTH, TRUTH)


def test_no_swap_is_planted_where_nothing_meets():
    assert planting.plant(TRUTH, "swap", np.random.default_rng(0), {"blue"}, RATE) is None
