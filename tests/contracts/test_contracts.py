import copy
import json
from typing import get_args

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from langgraph.types import Command, Overwrite, Send

from impact_cycle import Session
from impact_cycle.contracts.authority import VERIFIERS, Role
from impact_cycle.contracts.reducer import reduce
from impact_cycle.graph_flow.graph import figure_1
from impact_cycle.graph_flow.nodes import Nodes
from impact_cycle.memory import operations as ops
from impact_cycle.memory.errors import ImpactCycleError
from impact_cycle.memory.masks import Mask
from impact_cycle.memory.scene import Entity, SceneGraph
from impact_cycle.memory.state import Memory
from tests.support.memories import OPEN, after, beliefs, built, evidence, examined, write
from tests.support.scripted import HEIGHT, WIDTH

ROLES = get_args(Role)
HUMAN = "human_supervisor"
# c1 and c2 are the person's existence and label; c3 and c4 the bicycle's; c8 is "ride".
STREET = after(after(examined(), HUMAN, ops.Accept(claim="c7")), HUMAN, ops.Accept(claim="c6"))
BUILDING = after(Memory(), "memory_constructor", OPEN)
DOG = Entity(id="dog", label="dog")
SEEN = {"frame": 3, "box": (0, 0, 9, 9)}
DOUBT = ops.ProposeClaim(kind="box", start=3, end=4, sightings=[SEEN | {"entity": "car"}])
HOLED = after(STREET, HUMAN, ops.RemoveBox(entity="car", frame=3), DOUBT)
STRAY = ops.ProposeClaim(
    kind="box",
    start=3,
    end=4,
    sightings=[SEEN | {"entity": "person"}],
    repairs={"no": [ops.RemoveBoxes(entity="person", start=3, end=4)]},
)
DOUBTED = after(STREET, HUMAN, STRAY)
DOUBTED = after(
    DOUBTED, "local_grounding", ops.AddEvidence(evidence=evidence(DOUBTED.claims[STRAY.claim]))
)

MASKING = ops.SetMasks(boxes={"car": [SEEN | {"mask": Mask.of(np.ones((HEIGHT, WIDTH)))}]})
MAY = {
    "memory_constructor": {"open", "initialise", "schedule_sweep", "warn"},
    **{
        verifier: {"evidence", "propose", "propose_claim", "withdraw", "cover", "warn"}
        for verifier in VERIFIERS
    },
    "arbitration": {"accept", "reject", "rewrite", "escalate", "schedule", "end_sweep"}
    | {"apply_repair", "withdraw", "schedule_sweep"},
}


def examples(role):
    """Each kind of operation, with a memory in which it makes sense."""
    return [
        (Memory(), OPEN),
        (BUILDING, ops.Initialise(graph=SceneGraph(entities=(DOG,)), keyframes=(0,))),
        (STREET, ops.Configure(settings={"preset": "paper"})),
        (STREET, ops.AddEvidence(evidence=evidence(STREET.claims["c2"], role, -1))),
        (STREET, ops.Propose(entity=DOG)),
        (STREET, ops.Accept(claim="c2")),
        (STREET, ops.Reject(claim="c8")),
        (STREET, ops.Rewrite(claim="c2", value="dog")),
        (STREET, ops.Escalate(claim="c2")),
        (STREET, ops.Schedule(claims=("c2",), round=2)),
        (STREET, ops.Lock(claim="c2")),
        (STREET, ops.Unlock(claim="c7")),
        (STREET, ops.AddEntity(label="dog")),
        (STREET, ops.AddAttribute(entity="bicycle", name="color", value="green")),
        (STREET, ops.AddRelation(subject="person", predicate="next_to", object="car")),
        (STREET, ops.SetBox(entity="car", frame=3, box=(0, 0, 9, 9))),
        (STREET, ops.RemoveBox(entity="car", frame=3)),
        (STREET, ops.SetSpan(relation="r1", start=3, end=9)),
        (STREET, ops.Reverse(relation="r1")),
        (STREET, ops.Merge(entity="bicycle", into="car")),
        (STREET, ops.Split(entity="car", frame=9)),
        (STREET, ops.Warn(warnings=["a keyframe was blocked"])),
        (STREET, ops.LeaveUnnamed(claim="c2")),
        (STREET, DOUBT),
        (HOLED, ops.Withdraw(claims=[DOUBT.claim])),
        (STREET, ops.ScheduleSweep(sweep={"start": 0, "end": 9})),
        (STREET, ops.Cover(coverage={"check": "ids", "spans": [(0, 9)]})),
        (STREET, ops.EndSweep()),
        (DOUBTED, ops.ApplyRepair(claim=STRAY.claim, answer="no")),
        (STREET, ops.SetBoxes(entity="car", boxes=[SEEN])),
        (STREET, ops.RemoveBoxes(entity="car", start=3, end=9)),
        (STREET, ops.Trim(entity="car", start=3, end=9)),
        (HOLED, ops.Fill(entity="car", start=0, end=9)),
        (STREET, ops.Swap(entity="car", other="bicycle", frame=9)),
        (STREET, ops.Follow(entity="car", boxes=[SEEN])),
        (STREET, MASKING),
        (after(STREET, HUMAN, MASKING), ops.RemoveMasks(entity="car", start=0, end=9)),
        (STREET, ops.AddClass(name="forklift")),
        (STREET, ops.RenameClass(old="car", new="automobile")),
        (STREET, ops.Rollback(revision=1)),
        (HOLED, ops.TakeBack(revision=HOLED.revision)),
        (STREET, ops.Undo()),
    ]


def reduced(memory, role, *operations):
    return Memory(reduce(memory.stored, [write(memory, role, *operations).sealed()]))


def assert_refused(before, result, reason):
    assert beliefs(result) == beliefs(before)
    assert result.stored["log"][:-1] == before.stored["log"]
    assert result.log()[-1].operation == "refused"
    assert reason in result.log()[-1].reason


def test_the_examples_cover_every_operation():
    assert {type(op) for _, op in examples(HUMAN)} == set(get_args(get_args(ops.Operation)[0]))


@pytest.mark.parametrize(
    ("role", "memory", "operation"),
    [pytest.param(r, m, op, id=f"{r}-{op.op}") for r in ROLES for m, op in examples(r)],
)
def test_every_role_against_every_operation(role, memory, operation):
    untouched = copy.deepcopy(memory.stored)
    result = reduced(memory, role, operation)
    assert memory.stored == untouched
    if role == HUMAN or operation.op in MAY[role]:
        assert result.revision == memory.revision + 1
        assert (result.log()[-1].actor, result.log()[-1].operation) == (role, operation.op)
    else:
        assert_refused(memory, result, f"{role} may not {operation.op}")
        assert result.log()[-1].actor == role
        allowed = next(op for _, op in examples(HUMAN) if op.op == operation.op)
        assert reduced(result, HUMAN, allowed).revision == memory.revision + 1


@pytest.mark.parametrize(
    ("role", "operation", "reason"),
    [
        ("arbitration", ops.Accept(claim="c6"), "locked"),
        ("arbitration", ops.Reject(claim="c6"), "locked"),
        ("arbitration", ops.Rewrite(claim="c6", value="bus"), "locked"),
        ("arbitration", ops.Escalate(claim="c6"), "locked"),
        ("arbitration", ops.Schedule(claims=("c6",)), "locked"),
        ("arbitration", ops.Reject(claim="c5"), "would retire a locked claim"),
        ("arbitration", ops.Rewrite(claim="c2", value="dragon", new=True), "not in the ontology"),
        ("arbitration", ops.Escalate(claim="c2", candidates=("dragon",)), "not in the ontology"),
        ("arbitration", ops.Accept(claim="c99"), "no claim"),
        ("global_audit", ops.AddEvidence(evidence=evidence(STREET.claims["c2"])), "evidence as"),
        ("global_audit", ops.Propose(entity=Entity(id="car", label="bus")), "already an entity"),
        ("memory_constructor", OPEN, "already has its video"),
        ("memory_constructor", examples(HUMAN)[1][1], "only while it is being built"),
    ],
)
def test_the_conditions_of_a_contract(role, operation, reason):
    assert_refused(STREET, reduced(STREET, role, operation), reason)


def test_the_arbiter_needs_evidence():
    assert_refused(built(), reduced(built(), "arbitration", ops.Accept(claim="c1")), "no evidence")


def test_a_write_is_all_or_nothing():
    result = reduced(STREET, "arbitration", ops.Accept(claim="c1"), ops.Accept(claim="c6"))
    assert_refused(STREET, result, "locked")


def test_a_persons_decision_locks_and_the_arbiters_does_not():
    assert reduced(STREET, HUMAN, ops.Accept(claim="c1")).claims["c1"].locked
    assert not reduced(STREET, "arbitration", ops.Accept(claim="c1")).claims["c1"].locked


def test_verifiers_do_not_outdate_each_other_but_a_decision_outdates_them():
    flags = [
        write(
            STREET, role, ops.AddEvidence(evidence=evidence(STREET.claims["c2"], role, -1))
        ).sealed()
        for role in VERIFIERS
    ]
    assert Memory(reduce(STREET.stored, flags)).revision == STREET.revision + 3
    decided = after(STREET, HUMAN, ops.Accept(claim="c1"))
    assert_refused(decided, Memory(reduce(decided.stored, flags[:1])), "written for revision")


def test_an_edited_write_is_refused():
    sealed = write(STREET, "global_audit", ops.Accept(claim="c1")).sealed()
    sealed["write"]["role"] = HUMAN
    assert_refused(STREET, Memory(reduce(STREET.stored, [sealed])), "altered")


def test_a_write_from_a_newer_release_is_not_skipped():
    newer = write(STREET, HUMAN, ops.Accept(claim="c1")).model_copy(update={"version": 99})
    with pytest.raises(ImpactCycleError, match="newer release"):
        reduce(STREET.stored, [newer.sealed()])


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["write", "seal", "claims"]), inner)
    ),
)


@given(json_values)
def test_no_value_makes_the_reducer_raise(value):
    assert_refused(STREET, Memory(reduce(STREET.stored, [value])), "")


claims = st.sampled_from(list(STREET.claims))
attempts = st.lists(
    st.tuples(
        st.sampled_from(["arbitration", HUMAN, *ROLES]),
        st.builds(ops.Accept, claim=claims, belief=st.none())
        | st.builds(ops.Reject, claim=claims, belief=st.none())
        | st.builds(ops.Escalate, claim=claims, belief=st.none())
        | st.builds(
            ops.Rewrite,
            claim=claims,
            belief=st.none(),
            value=st.sampled_from(["dog", "hold", "red"]),
        )
        | st.builds(ops.Schedule, claims=st.tuples(claims), afresh=st.booleans())
        | st.builds(ops.Unlock, claim=claims),
    ),
    max_size=15,
)


@given(attempts)
def test_no_agent_changes_a_locked_claim_and_stored_writes_replay(attempts):
    memory, stored = STREET, []
    for role, operation in attempts:
        stored.append(json.loads(json.dumps(write(memory, role, operation).sealed())))
        before, memory = memory, Memory(reduce(memory.stored, stored[-1:]))
        for claim in before.claims.values():
            if claim.locked and role != HUMAN:
                assert memory.claims[claim.id] == claim
                assert (
                    before.status_of(claim) == "rejected" or memory.status_of(claim) == claim.status
                )
    assert reduce(STREET.stored, stored) == memory.stored == json.loads(json.dumps(memory.stored))


FORGED = {"role": HUMAN, "actor": "me", "operations": [{"op": "accept", "claim": "c1"}]}


@pytest.mark.parametrize(
    "value",
    [FORGED, {"claims": {}}, Overwrite({}), {"__overwrite__": {}}, Overwrite(examined().stored)],
    ids=["unstamped", "bare", "Overwrite", "overwrite as JSON", "Overwrite with a memory"],
)
@pytest.mark.parametrize("door", ["update_state", "as a node", "Command"])
def test_langgraphs_own_doors_lead_through_the_reducer(waiting, door, value):
    def attempt(graph, thread):
        if door == "Command":
            graph.invoke(Command(update={"memory": value}), thread)
        else:
            graph.update_state(
                thread, {"memory": value}, "arbitration" if door == "as a node" else None
            )

    assert_harmless(waiting, attempt)
    assert [entry.operation for entry in Session(waiting.id).log()].count("refused") == 1


@pytest.mark.parametrize("node", ["arbitration", HUMAN])
def test_a_node_sent_an_invented_state_writes_nothing(waiting, node):
    invented = {
        "memory": examined().stored | {"revision": waiting.memory.revision},
        "edit": {"op": "answer", "question": "q-c1", "value": "no"},
    }
    assert_harmless(
        waiting, lambda graph, thread: graph.invoke(Command(goto=Send(node, invented)), thread)
    )


def assert_harmless(session, attempt):
    before, thread = session.memory, {"configurable": {"thread_id": session.id}}
    with session.store.checkpointer() as checkpointer:
        graph = figure_1(Nodes(session.store), checkpointer)
        attempt(graph, thread)
        assert beliefs(Memory(graph.get_state(thread).values["memory"])) == beliefs(before)
    assert beliefs(session.memory) == beliefs(before)
    assert session.answer("q-c1", "yes").claims["accepted"] == 1
    assert Session(session.id).memory.stored == session.memory.stored
