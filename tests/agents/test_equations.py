"""Cases worked by hand."""

import math

import pytest
from pytest import approx

from impact_cycle import Settings
from impact_cycle.agents.fusion import equations
from impact_cycle.agents.fusion.belief import fuse as fuse_dossier
from impact_cycle.agents.fusion.dossier import Dossier
from impact_cycle.agents.fusion.equations import Scores, Vote
from impact_cycle.agents.method import TABLE_I, Method
from impact_cycle.memory.claims import Claim
from tests.support.memories import evidence

PAPER = Settings(preset="paper", backend="openai").method
LABEL = Claim(id="c1", type="label", about="e1", value="cat")
RELATION = Claim(id="c2", type="rel", about="r1", value="ride")
ANIMALS = ("cat", "dog", "horse")


def fuse(claim, found, allowed, impact, method):
    dossier = Dossier(claim, tuple(found), allowed, impact, single_valued=claim.type == "label")
    return fuse_dossier(dossier, method)


def test_table_i():
    assert [list(row.values()) for row in TABLE_I.values()] == [
        [1.0, 1.0, 0.9, 1.0],
        [0.8, 0.8, 0.7, 0.8],
        [0.7, 0.0, 0.6, 0.7],
    ]


def test_equations_7_to_9_sum_each_direction():
    votes = [Vote(1.0, 1, 0.9), Vote(0.8, -1, 0.5), Vote(0.7, 0, 0.2), Vote(0.5, 1, 0.2)]
    assert equations.directional_scores(votes) == approx((1.0, 0.4, 0.14))


@pytest.mark.parametrize(
    ("scores", "expected"), [((0.9, 0.4, 0.14), 0.95 / 1.4), ((0, 0, 3), 0.5), ((0, 0.9, 0), 0.05)]
)
def test_equation_10(scores, expected):
    assert equations.belief(Scores(*scores), epsilon=0.05) == approx(expected)


def test_equation_11_counts_only_the_ontology():
    votes = [Vote(1, -1, 0.6, "dog"), Vote(0.8, -1, 0.5, "dog"), Vote(1, -1, 1, "dragon")]
    assert equations.correction_scores(votes, ANIMALS) == approx({"dog": 1.0})


def test_equation_12():
    # 2 * 0.14 + 3 * min(0.9, 0.4) + 0.1 * 5
    assert equations.utility(Scores(0.9, 0.4, 0.14), 5, 2, 3, 0.1) == approx(1.98)


def test_the_paper_preset_weighs_roles_by_table_i():
    found = [
        evidence(RELATION, "local_grounding", 1, 0.9),
        evidence(RELATION, "temporal_consistency", -1, 0.5),
        evidence(RELATION, "global_audit", 0, 0.2),
    ]
    fused = fuse(RELATION, found, (), 2, PAPER)
    assert fused.belief == approx((0.05 + 0.9) / (0.1 + 0.9 + 0.4))
    assert fused.utility == approx(0.14 + 0.4 + 0.05 * 2)


def test_the_audit_has_no_say_on_a_label():
    fused = fuse(LABEL, [evidence(LABEL, "global_audit", -1, 1.0)], ANIMALS, 0, PAPER)
    assert (fused.belief, fused.supported, fused.refuted) == (0.5, False, False)


@pytest.mark.parametrize(
    ("for_dog", "for_cat", "rewritten"),
    [(0.9, 0.6, True), (0.45, 0.1, False), (0.7, 1.0, False)],
    ids=["wins", "below theta", "below the present value"],
)
def test_a_correction_must_beat_theta_and_the_present_value(for_dog, for_cat, rewritten):
    found = [
        evidence(LABEL, "local_grounding", -1, for_dog, support=0.1, alternatives={"dog": 0.9}),
        evidence(LABEL, "temporal_consistency", 1, for_cat),
    ]
    fused = fuse(LABEL, found, ANIMALS, 0, PAPER)
    assert fused.corrections == approx({"dog": for_dog})
    assert (fused.correction_belief is not None) == rewritten


def test_log_odds_add_up():
    method = Method(weights={"exist": {"bias": -1, "prior": 0.5, "local_grounding": 2}})
    claim = Claim(id="c1", type="exist", about="e1", value="present", prior=0.9)
    fused = fuse(claim, [evidence(claim, support=0.75)], (), 0, method)
    assert fused.belief == approx(1 / (1 + math.e / (3 * 9)))


def test_labels_compete_and_the_present_one_has_a_head_start():
    method = Method(weights={"label": {"bias": math.log(2), "local_grounding": 1}})
    found = [evidence(LABEL, verdict=-1, support=0.1, alternatives={"dog": 0.899})]
    fused = fuse(LABEL, found, ANIMALS, 0, method)
    assert fused.belief == approx(0.2 / 1.1)
    assert fused.corrections == approx({"dog": 0.899 / 1.1})


def test_a_prior_alone_decides_nothing():
    claim = LABEL.model_copy(update={"prior": 0.999})
    assert not fuse(claim, [evidence(claim, verdict=0)], ANIMALS, 0, Method()).supported
