import numpy as np
import pytest

from impact_cycle.evals.boxes.fitting import Example, fit
from impact_cycle.evals.boxes.planting import KINDS, OF_BOXES, gone, plant, plant_each
from impact_cycle.evals.boxes.scoring import planted_and_gone
from impact_cycle.evals.boxes.stills import average_precision
from impact_cycle.evals.boxes.watched import Watched
from impact_cycle.evals.tracks.editing import graph_of
from impact_cycle.memory.scene import SceneGraph, VideoSize
from tests.agents.boxes import yard

SIZE = VideoSize(width=yard.WIDTH, height=yard.HEIGHT, frames=yard.FRAMES)
EMPTY = SceneGraph(video=SIZE, entities=())
TRUTH = graph_of([yard.ANN.before(60), yard.BOB, yard.CY], EMPTY)


@pytest.mark.parametrize("kind", KINDS)
def test_an_error_is_there_until_the_truth_is_back(kind):
    for seed in range(3):
        spoilt, planted = plant(TRUTH, kind, np.random.default_rng(seed))
        assert not gone(planted, TRUTH, spoilt)
        assert gone(planted, TRUTH, TRUTH)
        untouched = [entity for entity in spoilt.entities if entity.id != planted.entity]
        assert all(entity in TRUTH.entities for entity in untouched)


def test_nothing_is_planted_where_there_is_no_place():
    rng = np.random.default_rng(0)
    assert plant(TRUTH, "jump", rng, busy={"ann", "bob", "cy"}) is None
    assert plant(graph_of([yard.ANN], EMPTY), "left_out", rng) is None
    assert plant(graph_of(yard.EVERYONE, EMPTY), "outlives", rng) is None


def test_each_kind_is_planted_once():
    copies = plant_each(TRUTH, OF_BOXES, np.random.default_rng(0), 25)
    assert sorted(error.kind for _, errors in copies for error in errors) == sorted(OF_BOXES)


def test_errors_in_plain_view_are_all_mended():
    case = Watched("yard", graph_of(yard.EVERYONE, EMPTY), yard.footage(), yard.witnesses())
    results = {
        e.kind: mended for e, mended in planted_and_gone(case, np.random.default_rng(0), None)
    }
    assert results == dict.fromkeys(set(OF_BOXES) - {"outlives"}, True)


def test_average_precision_by_hand():
    assert average_precision([(0.9, True), (0.8, False), (0.7, True)], 4) == pytest.approx(
        (1 + 2 / 3) / 4
    )
    assert average_precision([(0.5, True), (0.5, False)], 1) == 0.5


def test_a_fit_weighs_what_tells_and_never_against_a_signal():
    examples = [
        Example("case", "table", {"tells": float(wrong), "misleads": float(not wrong)}, wrong)
        for wrong in (True, False) * 20
    ]
    weights = fit(examples)["table"]
    assert weights["tells"] > 3
    assert weights["misleads"] == 0
