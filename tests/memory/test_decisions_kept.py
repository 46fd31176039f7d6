"""What a person decided outlasts merges, exports, spot checks and going back."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from impact_cycle import InputError, edits
from impact_cycle.contracts.reducer import commit
from impact_cycle.graph_flow.edit_operations import losses_of, operations_for
from impact_cycle.memory import operations as ops
from impact_cycle.memory.naming import unnamed_entities
from impact_cycle.memory.past import Past, deciders
from impact_cycle.memory.projection import scene_graph
from impact_cycle.memory.questions import question_for, queue, statement
from impact_cycle.memory.spot_check import spot_check
from tests.support.memories import after, built, examined, write


def thing(key, frames, label="dog", colour="red"):
    boxes = [{"frame": frame, "box": [frame, 0, 60 + ord(key), 50]} for frame in frames]
    attributes = [{"name": "color", "value": colour}] if colour else []
    return {"id": key, "label": label, "boxes": boxes, "attributes": attributes}


def relation(key, subject, object_, start=0, end=49):
    ends = {"subject": subject, "object": object_}
    return {"id": key, **ends, "predicate": "next_to", "start": start, "end": end}


def pair(*relations, **b):
    """Claims: a has c1 to c3, b has c4 to c6, x has c7 and c8, and the relations follow."""
    things = [thing("a", range(12)), thing("b", range(10, 20), **b), thing("x", [0], colour=None)]
    return examined({"entities": things, "relations": list(relations)})


def edited(memory, *changes, by="ada"):
    for edit in changes:
        made = write(memory, "human_supervisor", *operations_for(memory, edit))
        memory = commit(memory, made.model_copy(update={"actor": f"human:{by}"}))
    return memory


def entity(memory, key):
    return next(entity for entity in scene_graph(memory).entities if entity.id == key)


def spans(memory):
    return sorted((r.subject, r.start, r.end) for r in scene_graph(memory).relations)


MERGE = edits.Merge(entity="b", into="a")


@pytest.mark.parametrize("refused", ["c3", "c6"])
def test_a_no_to_an_attribute_holds_after_a_merge_whichever_had_it(refused):
    assert entity(edited(pair(), edits.Reject(claim=refused), MERGE), "a").attributes == ()


def test_a_merge_keeps_the_corrections_of_the_entity_that_goes():
    memory = edited(
        pair(),
        edits.Rewrite(claim="c5", value="cat"),
        edits.Rewrite(claim="c6", value="blue"),
        edits.SetBox(entity="b", frame=11, box=(1, 2, 3, 4)),
    )
    assert losses_of(memory, MERGE) == ["1 of the boxes of b, where a has one too (frames 10)"]
    memory = edited(memory, MERGE)
    a = entity(memory, "a")
    assert (a.label, a.attributes[0].value, a.box_at(11)) == ("cat", "blue", (1, 2, 3, 4))
    assert memory.claims["c2"].locked and memory.claims["c3"].locked


def test_between_two_decisions_that_of_into_stands_and_the_other_is_named():
    memory = pair(relation("r1", "a", "b"))
    decisions = [edits.Accept(claim="c2"), edits.Rewrite(claim="c5", value="cat")]
    memory = edited(memory, *decisions, edits.Accept(claim="c9"))
    _, label, link = losses_of(memory, MERGE)
    assert "label cat" in label and "confirmed relation r1" in link
    memory = edited(memory, MERGE)
    assert entity(memory, "a").label == "dog"
    assert any(label in entry.reason for entry in memory.log())


@pytest.mark.parametrize(
    ("refused", "left"),
    [
        ((0, 49), []),
        ((0, 14), [(15, 30)]),
        ((15, 20), [(10, 14), (21, 30)]),
        ((40, 49), [(10, 30)]),
    ],
)
def test_a_no_to_a_relation_holds_on_its_frames_after_a_merge(refused, left):
    memory = pair(relation("r1", "a", "x", *refused), relation("r2", "b", "x", 10, 30))
    assert spans(edited(memory, edits.Reject(claim="c9"), MERGE)) == [("a", *s) for s in left]


@pytest.mark.parametrize("edit", [edits.Accept(claim="c4"), edits.Unlock(claim="c4")])
def test_a_merged_entity_does_not_come_back_beside_its_boxes(edit):
    memory = edited(pair(), MERGE, edits.Lock(claim="c4"))
    with pytest.raises(InputError, match="b was merged into a"):
        edited(memory, edit)


@pytest.mark.parametrize(
    ("second", "edit"),
    [
        (relation("r2", "x", "a"), edits.Reverse(relation="r2")),
        (relation("r2", "a", "x", 30, 49), edits.SetSpan(relation="r2", start=5, end=49)),
        (
            relation("r2", "a", "x") | {"predicate": "ride"},
            edits.Rewrite(claim="c10", value="next_to"),
        ),
    ],
)
def test_no_edit_says_a_relation_twice(second, edit):
    with pytest.raises(InputError, match="r1 already says that"):
        edited(pair(relation("r1", "a", "x", 0, 20), second), edit)


def test_a_merge_of_release_1_replays_as_it_was():
    memory = edited(pair(), edits.Reject(claim="c3"))
    old = write(memory, "human_supervisor", MERGE).model_copy(update={"rules": 1})
    assert [a.value for a in entity(commit(memory, old), "a").attributes] == ["red"]


DECISIONS = st.builds(
    lambda decide, number: decide(claim=f"c{number}"),
    st.sampled_from([edits.Accept, edits.Reject]),
    st.integers(1, 10),
)


@given(st.lists(DECISIONS, max_size=6))
def test_an_export_that_is_read_again_keeps_every_decision_and_every_id(decisions):
    memory = pair(relation("r1", "a", "x"), relation("r2", "b", "x"))
    for decision in decisions:
        if not memory.is_retired(memory.claims[decision.claim]):
            memory = edited(memory, decision)
    graph = scene_graph(memory)
    again = built(json.loads(graph.model_dump_json()))
    assert scene_graph(again) == graph
    assert [c.id for c in queue(again)] == [c.id for c in queue(memory)]


def test_the_ids_of_what_an_export_no_longer_holds_are_not_used_again():
    graph = scene_graph(edited(pair(), edits.Reject(claim="c7"))).to_json()
    del graph["rejected"]  # As release 1 wrote it.
    assert list(edited(built(graph), edits.AddEntity(label="cat")).claims)[-2:] == ["c9", "c10"]


def test_no_to_a_label_asks_what_it_is():
    memory = edited(pair(label="horse"), edits.Reject(claim="c2"))
    question = question_for(memory, queue(memory)[0])
    assert (question.claim, question.kind) == ("c2", "label")
    assert question.text.startswith("What is a, if not a dog?") and "dog" not in question.options
    answers = {"yes": question.options[2], "Toaster": "toaster", "no": "unknown"}
    for answer, label in answers.items():
        answered = edited(memory, edits.Answer(question=question.id, value=answer))
        assert (entity(answered, "a").label, len(queue(answered))) == (label, 0)
        assert unnamed_entities(answered) == ["a"] * (answer == "no")
    assert not queue(edited(memory, edits.Reject(claim="c1")))


def test_going_back_leaves_each_decision_with_whoever_made_it():
    memory = edited(pair(), edits.Accept(claim="c2"), by="ada")
    memory = edited(memory, edits.Reject(claim="c2"), edits.Accept(claim="c4"), by="bo")
    rolled_back = edited(memory, edits.Rollback(revision=memory.revision - 2), by="cy")
    assert deciders(rolled_back) == {"c2": "human:ada"}
    assert deciders(edited(rolled_back, edits.Undo(), by="cy")) == deciders(memory)


def test_an_old_decision_is_told_with_the_labels_of_its_time():
    memory = edited(pair(), edits.AddEntity(label="cow"))
    then = memory.revision
    memory = edited(memory, edits.Undo(), edits.Rewrite(claim="c2", value="cat"))
    past = Past(memory)
    for revision, label in ((then, "dog"), (memory.revision, "cat"), (1, "dog")):
        at = past.at(revision)
        assert statement(at, at.claims["c3"]) == f"the {label} a is red"
    at = past.at(then)
    assert statement(at, at.claims["c9"]) == "the cow e1 is really there"


def test_undo_takes_a_new_label_out_of_the_ontology():
    memory = edited(pair(), edits.Rewrite(claim="c2", value="bike", new=True))
    assert "bike" in memory.ontology.labels
    undone = edited(memory, edits.Undo())
    assert "bike" not in undone.ontology.labels
    assert "bike" in edited(undone, edits.Rollback(revision=memory.revision)).ontology.labels


@pytest.fixture
def accepted():
    memory = pair()
    return after(memory, "arbitration", *(ops.Accept(claim=key) for key in memory.claims))


def answer_first(memory, count):
    for _ in range(count):
        memory = edited(memory, edits.Accept(claim=queue(memory)[0].id))
    return memory


def test_a_second_spot_check_adds_to_the_first_and_undo_takes_only_it_back(accepted):
    first = answer_first(edited(accepted, edits.SpotCheck(size=2)), 2)
    second = edited(first, edits.SpotCheck(size=3))
    assert (spot_check(second).answered, spot_check(second).open) == (2, 3)
    assert spot_check(second).upper_bound == spot_check(first).upper_bound
    assert spot_check(edited(second, edits.Undo())) == spot_check(first)


def test_a_claim_that_falls_with_its_entity_counts_when_its_turn_comes(accepted):
    order = ["c1", "c4", "c2", "c3"]
    drawn = [
        ops.Escalate(claim=c, priority=9 - n, reason="spot check") for n, c in enumerate(order)
    ]
    memory = edited(after(accepted, "human_supervisor", *drawn), edits.Reject(claim="c1"))
    assert (spot_check(memory).answered, spot_check(memory).wrong) == (1, 1)
    result = spot_check(answer_first(memory, 1))
    assert (result.answered, result.wrong, result.open) == (4, 3, 0)


def test_a_sampled_claim_stays_a_question_when_its_premise_changes(accepted):
    memory = edited(accepted, edits.SpotCheck(size=8), edits.Rewrite(claim="c2", value="cat"))
    assert (memory.claims["c3"].status, memory.claims["c3"].due) == ("escalated", 0)
    assert spot_check(memory).open == 7
