"""One person's edit is taken back, and a colleague's later ones stand."""

import pytest

from impact_cycle import ConflictError, InputError, edits
from impact_cycle.memory import operations as ops
from impact_cycle.memory.past import deciders
from impact_cycle.memory.projection import scene_graph
from tests.memory.test_decisions_kept import edited, entity, pair, relation
from tests.support.memories import after

BENS = edits.Rewrite(claim="c8", value="cat")


def shape(memory):
    return scene_graph(memory).model_dump(include={"entities", "relations"})


def taken_back(start, mine, *theirs):
    made = edited(start, mine)
    return edited(edited(made, *theirs, by="ben"), edits.TakeBack(revision=made.revision))


@pytest.mark.parametrize(
    "mine",
    [
        edits.Reject(claim="c1"),
        edits.Rewrite(claim="c3", value="teal", new=True),
        edits.SetBox(entity="a", frame=30, box=(1, 1, 9, 9)),
        edits.AddEntity(label="dog", boxes=[{"frame": 1, "box": (1, 1, 9, 9)}]),
        edits.Split(entity="a", frame=5),
        edits.Merge(entity="b", into="a"),
        edits.Swap(entity="a", other="b", frame=11),
    ],
    ids=lambda edit: edit.op,
)
def test_it_is_as_if_only_the_later_edit_was_made(mine):
    start = pair(relation("r", "a", "b"))
    result, expected = taken_back(start, mine, BENS), edited(start, BENS, by="ben")
    assert (shape(result), result.ontology) == (shape(expected), expected.ontology)
    assert deciders(result) == deciders(expected) == {"c8": "human:ben"}
    assert shape(edited(result, edits.Undo())) == shape(edited(start, mine, BENS))


def test_what_rested_on_it_is_checked_again():
    result = taken_back(pair(), edits.Rewrite(claim="c2", value="cat"), BENS)
    assert (result.label_of("a"), result.claims["c3"].due) == ("dog", 1)


def test_a_new_label_stays_if_a_colleague_has_used_it():
    mine = edits.Rewrite(claim="c2", value="fox", new=True)
    result = taken_back(pair(), mine, edits.Rewrite(claim="c8", value="fox"))
    assert (result.label_of("a"), "fox" in result.ontology.labels) == ("dog", True)


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        (edits.Accept(claim="c8"), BENS),
        (
            edits.Split(entity="a", frame=5),
            edits.AddRelation(subject="e1", predicate="next_to", object="b"),
        ),
    ],
)
def test_it_is_refused_if_a_later_edit_builds_on_it(mine, theirs):
    with pytest.raises(ConflictError, match="ben changed"):
        taken_back(pair(), mine, theirs)


def test_two_edits_of_one_claim_go_back_in_turn_and_each_only_once():
    first = edited(pair(), edits.Rewrite(claim="c2", value="cat"))
    second = edited(first, edits.Reject(claim="c2"))
    back = [edits.TakeBack(revision=memory.revision) for memory in (second, first)]
    result = edited(second, BENS, *back)
    assert (result.label_of("a"), result.claims["c2"].locked) == ("dog", False)
    with pytest.raises(InputError, match="no edit that can be taken back"):
        edited(result, back[0])


def test_an_answer_goes_back_with_its_repair():
    seen = [{"entity": "a", "frame": 3, "box": (0, 0, 9, 9)}]
    repairs = {"no": [ops.RemoveBoxes(entity="a", start=3, end=4)]}
    doubt = ops.ProposeClaim(kind="box", start=3, end=4, sightings=seen, repairs=repairs)
    asked = after(pair(), "local_grounding", doubt)
    result = taken_back(asked, edits.Reject(claim=doubt.claim), BENS)
    assert len(entity(result, "a").boxes) == 12
