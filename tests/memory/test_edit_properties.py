"""What holds after any sequence of edits by people and rulings by agents."""

import json

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from impact_cycle import InputError
from impact_cycle.contracts.reducer import reduce
from impact_cycle.graph_flow import edits
from impact_cycle.graph_flow.edit_operations import operations_for
from impact_cycle.memory import operations as ops
from impact_cycle.memory.dependencies import closure, dependency_graph
from impact_cycle.memory.naming import awaits_name
from impact_cycle.memory.projection import scene_graph
from impact_cycle.memory.provenance import TABLES, replay
from impact_cycle.memory.questions import question_for, queue
from impact_cycle.memory.state import Memory
from impact_cycle.review.scene import scene_of
from impact_cycle.workspace.history import steps
from tests.support.memories import evidence, examined, write
from tests.support.scripted import street_graph

GRAPH = street_graph()
for thing in GRAPH["entities"]:
    thing["boxes"] = thing["boxes"][::10]
START = examined(GRAPH)
index, frame = st.integers(0, 40), st.integers(0, 49)
box = st.sampled_from([(0, 0, 9, 9), (5, 5, 400, 90)])


def nth(rows, number):
    return list(rows)[number % len(rows)]


class Supervision(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.memory, self.writes, self.standing = START, [], []
        self.graphs = {START.revision: scene_graph(START)}

    def store(self, role, *operations):
        self.writes.append(json.loads(json.dumps(write(self.memory, role, *operations).sealed())))
        self.memory = Memory(reduce(self.memory.stored, self.writes[-1:]))
        self.graphs[self.memory.revision] = scene_graph(self.memory)

    def edit(self, edit):
        try:
            operations = operations_for(self.memory, edit)
        except InputError:
            return
        before = self.memory.revision
        self.store("human_supervisor", *operations)
        assert self.memory.revision == before + 1
        if edit.op != "undo":
            self.standing.append(before)

    def entity(self, number):
        return nth(self.memory.entities, number)

    def rewrite(self, claim, number):
        values = self.memory.allowed_values(self.memory.claims[claim]) or ["present"]
        return edits.Rewrite(claim=claim, value=nth(values, number))

    @rule(kind=st.sampled_from([edits.Accept, edits.Reject, edits.Lock, edits.Unlock]), at=index)
    def decide(self, kind, at):
        self.edit(kind(claim=nth(self.memory.claims, at)))

    @rule(at=index, value=index)
    def change(self, at, value):
        self.edit(self.rewrite(nth(self.memory.claims, at), value))

    @rule(frames=st.sets(frame, max_size=2), box=box)
    def add_entity(self, frames, box):
        self.edit(edits.AddEntity(label="dog", boxes=[{"frame": f, "box": box} for f in frames]))

    @rule(a=index, b=index, predicate=st.sampled_from(["ride", "left_of"]))
    def add(self, a, b, predicate):
        one, other = self.entity(a), self.entity(b)
        self.edit(edits.AddRelation(subject=one, predicate=predicate, object=other))
        self.edit(edits.AddAttribute(entity=one, name="color", value="red"))

    @rule(at=index, frame=frame, box=box)
    def move_box(self, at, frame, box):
        self.edit(edits.SetBox(entity=self.entity(at), frame=frame, box=box))
        self.edit(edits.RemoveBox(entity=self.entity(at), frame=frame // 10 * 10))

    @rule(at=index, start=frame, end=frame)
    def reshape_relation(self, at, start, end):
        relation = nth(self.memory.relations, at)
        span = edits.SetSpan(relation=relation, start=start, end=end)
        self.edit(span if start <= end else edits.Reverse(relation=relation))

    @rule(a=index, b=index)
    def merge(self, a, b):
        self.edit(edits.Merge(entity=self.entity(a), into=self.entity(b)))

    @rule(at=index, frame=frame)
    def split(self, at, frame):
        self.edit(edits.Split(entity=self.entity(at), frame=frame))

    @rule(
        kind=st.sampled_from([edits.RemoveBoxes, edits.Trim, edits.Fill]),
        at=index,
        a=frame,
        b=frame,
    )
    def edit_range(self, kind, at, a, b):
        self.edit(kind(entity=self.entity(at), start=min(a, b), end=max(a, b)))

    @rule(a=index, b=index, frame=frame)
    def swap(self, a, b, frame):
        self.edit(edits.Swap(entity=self.entity(a), other=self.entity(b), frame=frame))

    @rule(at=index)
    def roll_back(self, at):
        revision, entries = nth(self.graphs, at), len(self.memory.stored["log"])
        self.edit(edits.Rollback(revision=revision))
        assert scene_graph(self.memory) == self.graphs[revision]
        assert len(self.memory.stored["log"]) == entries + 1

    @rule()
    def undo(self):
        self.edit(edits.Undo())
        if self.standing:
            assert scene_graph(self.memory) == self.graphs[self.standing.pop()]

    @rule(at=index, kind=st.integers(0, 5), value=index)
    def an_agent_tries(self, at, kind, value):
        before, claim = self.memory, nth(self.memory.claims, at)
        self.store("local_grounding", ops.AddEvidence(evidence=evidence(before.claims[claim])))
        attempts = [
            *(op(claim=claim) for op in (ops.Accept, ops.Reject, ops.Escalate, ops.Unlock)),
            ops.Schedule(claims=(claim,), afresh=True),
            self.rewrite(claim, value),
        ]
        self.store("arbitration", attempts[kind])
        for key, was in before.claims.items():
            assert self.memory.claims[key].locked == was.locked
            if was.locked:
                assert self.memory.claims[key] == was
                assert before.is_retired(was) or self.memory.status_of(was) == was.status

    @invariant()
    def the_log_replays_to_the_memory(self):
        assert replay(self.memory.stored["log"]) == {t: self.memory.stored[t] for t in TABLES}

    @invariant()
    def the_index_that_was_passed_on_is_that_of_the_tables(self):
        def looked_up(memory):
            return (
                [[claim.id for claim in memory.claims_on(key)] for key in memory.entities],
                memory.in_order(sorted(memory.claims)),
                [claim.id for claim in memory.due_claims()],
                queue(memory).ids,
                memory.status_counts(),
            )

        assert looked_up(self.memory) == looked_up(Memory(dict(self.memory.stored)))

    @invariant()
    def nothing_dangles(self):
        memory, graph = self.memory, self.graphs[self.memory.revision]
        for link in memory.relations.values():
            assert link.subject != link.object
            assert {link.subject, link.object} <= memory.entities.keys()
            assert len(memory.claims_of("rel", link.id)) == 1
        for key in memory.entities:
            assert [len(memory.claims_of(t, key)) for t in ("exist", "label")] == [1, 1]
        standing = {entity.id for entity in graph.entities}
        assert all({r.subject, r.object} <= standing for r in graph.relations)

    def teardown(self):
        memory, whole = self.memory, dependency_graph(self.memory)
        assert reduce(START.stored, self.writes) == memory.stored
        for key in memory.claims:
            assert closure(dependency_graph(memory, around=[key]), [key]) == closure(whole, [key])
        asked = {question_for(memory, claim).claim for claim in queue(memory)}
        nameless = {c.id for c in memory.claims.values() if awaits_name(memory, c)}
        assert asked - nameless == {
            c.id for c in scene_of(memory).claims if c.status == "escalated"
        }
        assert all(step.summary for step in steps(memory, 1000))


TestSupervision = Supervision.TestCase
TestSupervision.settings = settings(
    max_examples=60,
    stateful_step_count=25,
    phases=[Phase.generate],  # Shrinking takes minutes.
)
