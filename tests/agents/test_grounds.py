"""No constant decides a claim, whatever the weights."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from impact_cycle import Settings
from impact_cycle.agents.evidence.recording import evidence
from impact_cycle.agents.fusion.belief import fuse
from impact_cycle.agents.fusion.dossier import Dossier
from impact_cycle.agents.method import WEIGHTS, Method
from impact_cycle.backends.protocols import Answer
from impact_cycle.memory.claims import Claim
from tests.support.scripted import DETR, street_graph

EMPTY_GROUND = {"frame": 25, "box": [150, 5, 200, 40]}
RELEASE_1 = {
    "exist": {"bias": -1.91, "prior": 0.92, "unscored": 5.15, "looked": -0.66}
    | {"local_grounding": 0.13, "temporal_consistency": 0.3}
}
HUGE = {table: row | {"bias": 9} for table, row in WEIGHTS.items()}
METHODS = {"shipped": {}, "release 1": {"weights": RELEASE_1}, "huge": {"weights": HUGE}}
CONSTANTS = st.dictionaries(
    st.sampled_from(["bias", "prior", "unscored", "looked", "kin"]), st.floats(-20, 20)
)


def fused(kind, weights, *said, prior=None):
    claim = Claim(id="c1", type=kind, about="x", value="cat", prior=prior)
    found = tuple(evidence(role, claim, chance, "", rivals) for role, chance, rivals in said)
    dossier = Dossier(claim, found, ("cat", "dog"), single_valued=kind == "label", kin=("dog",))
    return fuse(dossier, Method(weights={kind: weights}))


def decides(result):
    return result.supported or result.refuted or result.correction_belief is not None


@given(st.sampled_from(["exist", "label", "rel"]), CONSTANTS, st.none() | st.floats(0, 1))
def test_even_evidence_and_evidence_of_weight_0_decide_nothing(kind, constants, prior):
    even, muted = ("local_grounding", 0.52, {"dog": 0.48}), ("global_audit", 0.99, {})
    weights = constants | {"local_grounding": 2, "global_audit": 0}
    assert not decides(fused(kind, weights, even, muted, prior=prior))
    assert not decides(fused(kind, weights, muted, prior=prior))


def test_evidence_of_weight_0_leaves_the_belief_alone():
    assert fused("exist", {"bias": 3}, ("global_audit", 0.01, {})).belief == 0.5


def test_a_label_is_not_supported_only_because_no_rival_was_named():
    assert not fused("label", WEIGHTS["label"], ("local_grounding", 0.2, {})).supported
    assert fused("label", WEIGHTS["label"], ("local_grounding", 0.9, {})).supported


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
@pytest.mark.parametrize("boxes", [[], [EMPTY_GROUND]], ids=len)
def test_an_octopus_in_the_street_is_never_accepted(world, start, method, boxes):
    session = start({"entities": [{"id": "x", "label": "octopus", "boxes": boxes}]}, method=method)
    assert session.status().claims["accepted"] == 0


@pytest.mark.parametrize(("preset", "octopus"), [("default", "rejected"), ("paper", "escalated")])
def test_without_boxes_only_what_is_there_is_accepted(world, start, preset, octopus):
    graph = {"entities": [{"id": label, "label": label} for label in ("car", "octopus")]}
    memory = start(graph, preset=preset).memory
    found = [memory.claim_of("exist", label).status for label in ("car", "octopus")]
    assert found == ["accepted", octopus]


@pytest.mark.parametrize(("chance", "status"), [(0.5, "escalated"), (0.1, "rejected")])
def test_the_detectors_silence_alone_removes_no_drawn_box(world, start, chance, status):
    world.detector.profile = DETR
    world.model.before_call = lambda probe: (
        probe.options == ("a dog",) and Answer(scores={"a dog": chance})
    )
    graph = {"entities": [{"id": "x", "label": "dog", "boxes": [EMPTY_GROUND]}]}
    memory = start(graph, method={"check_tracks": False}).memory
    assert memory.claim_of("exist", "x").status == status


def test_a_model_that_tosses_a_coin_decides_no_claim(world, start):
    def toss(probe):
        chance = 0.5 if probe.kind == "each" else 1 / max(len(probe.options), 1)
        return Answer(scores=dict.fromkeys(probe.options, chance))

    world.model.before_call = toss
    graph = street_graph()
    del graph["relations"][1]  # Geometry has something to say of that one.
    memory = start(graph, method={"weights": HUGE}).memory
    (ride,) = (claim for claim in memory.claims.values() if claim.status != "escalated")
    # The tracks show the ride, which is a witness of its own.
    assert ride.value == "ride"
    assert [e.source for e in memory.evidence_for(ride.id) if e.verdict == 1] == ["geometry"]


def test_release_1s_stored_weights_get_the_tables_that_they_lack():
    weights = Settings(method={"weights": RELEASE_1}).method.weights
    assert weights == Settings().method.weights


def test_the_papers_votes_come_from_the_model_alone(world, start):
    graph = street_graph()
    absurd = {"id": "r3", "subject": "bicycle", "object": "person"}
    graph["relations"].append(graph["relations"][0] | absurd)
    memory = start(graph, preset="paper", method={"local_probes": 9}).memory
    heard = [item for claim in memory.claims for item in memory.evidence_for(claim)]
    assert {item.source for item in heard} == {"model"}
    left_of = memory.evidence_for(memory.claim_of("rel", "r2").id)
    assert {"local_grounding", "global_audit"} <= {item.role for item in left_of}


@pytest.mark.parametrize("source", ["lexicon", "geometry", "recheck", "detector"])
def test_another_sources_stored_word_does_not_replace_a_roles_vote(source):
    claim = Claim(id="c1", type="rel", about="r1", value="ride")
    vote = evidence("global_audit", claim, 0.9, "")
    other = evidence("global_audit", claim, 0.02, "", source=source)
    paper = Settings(preset="paper").method
    assert fuse(Dossier(claim, (vote, other)), paper) == fuse(Dossier(claim, (vote,)), paper)
