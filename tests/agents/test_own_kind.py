"""A kind of claim that a user adds: one file, with its check."""

import pytest

from impact_cycle.agents.evidence.check import Check, Inquiry
from impact_cycle.agents.evidence.registry import check_of, register_kind
from impact_cycle.backends.protocols import Answer, Probe
from impact_cycle.memory.claims import Claim, Sighted
from impact_cycle.memory.kinds import SightedKind
from impact_cycle.memory.operations import AddAttribute, ProposeClaim
from tests.support.scripted import street_graph


class Halted(SightedKind):
    name = "halted"

    def wording(self, memory, claim, nouns):
        return nouns[0], "halted"


class HaltedCheck(Check):
    def propose(self, role, memory, kit):
        cars = [track for key, track in memory.entities.items() if key == "my car"]
        proposals = [
            ProposeClaim(
                kind="halted",
                start=car.boxes[0].frame,
                end=car.boxes[-1].frame,
                sightings=[Sighted(entity=car.id, frame=car.boxes[0].frame, box=car.boxes[0].box)],
                repairs={
                    "yes": [AddAttribute(entity=car.id, name="state", value="halted", new=True)]
                },
            )
            for car in cars
        ]
        return [p for p in proposals if role == "local_grounding" and p.claim not in memory.claims]

    def inquiry(self, memory, claim, views):
        probe = Probe(views, "Is this car {}?", ("halted",), "each")
        return Inquiry(claim, probe, {"halted": claim.value})


register_kind(Halted(), HaltedCheck())
GRAPH = {"entities": [street_graph()["entities"][2] | {"id": "my car"}]}


def test_it_is_proposed_put_to_the_model_asked_and_repaired(world, start):
    world.model.before_call = lambda p: "halted" in p.options and Answer(scores={"halted": 0.9})
    session = start(GRAPH)
    (question,) = session.questions()
    assert (question.kind, question.text[:27]) == ("halted", "Is the car my car halted at")
    assert session.memory.evidence_for(question.claim)[0].support == 0.9
    assert session.answer(question.id, "yes").state != "failed"
    assert ("state", "halted") in {
        (a.name, a.value) for a in session.graph().entities[0].attributes
    }


def test_one_outside_the_probe_budget_is_left_unverified(world, start):
    session = start(GRAPH, method={"local_probes": 0, "temporal_probes": 0})
    assert [c.status for c in session.memory.claims.values() if c.type == "halted"] == [
        "unverified"
    ]


def test_a_kind_without_a_check_is_a_type_error():
    with pytest.raises(TypeError, match="'lonely' has no check"):
        check_of(Claim(id="c1", type="lonely", about="x", value="yes"))
    with pytest.raises(TypeError, match="inquiry"):
        type("Incomplete", (Check,), {})()
