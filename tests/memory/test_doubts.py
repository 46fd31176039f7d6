"""Doubts about tracks, their repairs, and the edits over ranges of frames."""

import json

import pytest

from impact_cycle import ConflictError, InputError, edits
from impact_cycle.memory import operations as ops
from impact_cycle.memory.coverage import Coverage, Sweep
from impact_cycle.memory.doubts import answer_to, doubts_in, proposing
from impact_cycle.memory.errors import ContractError
from impact_cycle.memory.projection import scene_graph
from impact_cycle.memory.questions import question_for
from tests.memory.test_decisions_kept import edited, entity, pair
from tests.support.memories import after, built

ROLE = "temporal_consistency"
JOIN = ops.ProposeClaim(
    kind="identity",
    name="two ids",
    start=11,
    end=12,
    sightings=[
        {"entity": key, "frame": frame, "box": (0, 0, 9, 9)}
        for key, frame in (("a", 11), ("x", 0), ("b", 12))
    ],
    candidates=["2"],
    repairs={"yes": [ops.Merge(entity="x", into="a")], "2": [ops.Merge(entity="b", into="a")]},
)
QUESTION = f"q-{JOIN.claim}"


def frames(memory, key):
    return [seen.frame for seen in entity(memory, key).boxes]


def report(memory, *proposals):
    return proposing(memory, ROLE, [(p, "geometry") for p in proposals], lambda claim: True)


@pytest.fixture
def asked():
    covered = ops.Cover(coverage=Coverage(check="ids", spans=[(0, 49)]))
    memory = after(pair(), ROLE, *report(pair(), JOIN), covered)
    asking = ops.Escalate(claim=JOIN.claim, priority=JOIN.priority, candidates=["2"])
    return after(memory, "arbitration", asking)


def test_the_question_shows_all_its_sightings(asked):
    question = question_for(asked, asked.claims[JOIN.claim])
    assert (question.kind, question.options) == ("identity", ("yes", "no", "2"))
    assert (question.start, question.end, question.sightings) == (11, 12, JOIN.sightings)
    assert question.text == (
        "Is the dog a on frame 11 the same object as the dog x on frame 0? "
        "Or 2 for the dog b on frame 12."
    )


@pytest.mark.parametrize(("answer", "left"), [("yes", "ab"), ("2", "ax"), ("no", "abx")])
def test_each_answer_makes_its_repair_as_one_edit_and_calls_for_a_sweep(asked, answer, left):
    memory = edited(asked, edits.Answer(question=QUESTION, value=answer))
    assert "".join(e.id for e in scene_graph(memory).entities) == left
    assert [answer_to(doubt) for doubt in doubts_in(memory)] == [answer]
    assert memory.sweep and not report(memory, JOIN)
    assert scene_graph(edited(memory, edits.Undo())) == scene_graph(asked)
    with pytest.raises(InputError, match="undo that instead"):
        edited(memory, edits.Accept(claim=JOIN.claim))
    again = built(json.loads(scene_graph(memory).model_dump_json()))
    assert [answer_to(doubt) for doubt in doubts_in(again)] == [answer]


def test_a_repair_is_never_made_on_tracks_that_have_changed(asked):
    memory = edited(asked, edits.Trim(entity="b", start=15, end=49))
    assert memory.sweep == Sweep(start=10, end=19)
    with pytest.raises(ConflictError, match="its tracks have changed"):
        edited(memory, edits.Answer(question=QUESTION, value="2"))


def test_a_verifier_writes_only_what_has_changed(asked):
    assert report(asked, JOIN) == []
    assert [op.op for op in report(asked, JOIN.model_copy(update={"risk": 0.9}))] == [
        "propose_claim"
    ]
    assert doubts_in(after(asked, ROLE, *report(asked))) == []


def test_no_agent_decides_a_doubt_or_withdraws_a_claim_of_the_graph(asked):
    with pytest.raises(ContractError, match="only a person"):
        after(asked, "arbitration", ops.Accept(claim=JOIN.claim))
    with pytest.raises(InputError, match="no open proposal"):
        after(asked, ROLE, ops.Withdraw(claims=["c1"]))


def test_a_swap_exchanges_the_boxes_from_a_frame_on():
    memory = edited(pair(), edits.Swap(entity="a", other="b", frame=11))
    assert (frames(memory, "a"), frames(memory, "b")) == (list(range(20)), [10, 11])
    assert entity(memory, "a").box_at(11) == entity(pair(), "b").box_at(11)
    emptied = edited(pair(), edits.Swap(entity="a", other="b", frame=10), edits.Undo())
    assert scene_graph(emptied) == scene_graph(pair())


def test_a_range_is_removed_filled_trimmed_and_set():
    holed = edited(pair(), edits.RemoveBoxes(entity="a", start=3, end=6))
    assert frames(holed, "a") == [0, 1, 2, 7, 8, 9, 10, 11]
    assert entity(edited(holed, edits.Fill(entity="a", start=0, end=49)), "a") == entity(
        pair(), "a"
    )
    assert frames(edited(holed, edits.Fill(entity="a", start=4, end=4)), "a")[2:5] == [2, 4, 7]
    assert frames(edited(holed, edits.Trim(entity="a", start=2, end=7)), "a") == [2, 7]
    boxes = [{"frame": 30, "box": (-5, 0, 9, 9)}]
    assert entity(edited(holed, edits.SetBoxes(entity="a", boxes=boxes)), "a").box_at(30)[0] == -5


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (edits.RemoveBoxes(entity="a", start=0, end=49), "would leave a no box"),
        (edits.RemoveBoxes(entity="a", start=20, end=30), "no box on frames 20 to 30"),
        (edits.Trim(entity="a", start=0, end=49), "no box outside"),
        (edits.Trim(entity="a", start=9, end=2), "before its start"),
        (edits.Fill(entity="a", start=0, end=49), "no gap"),
        (edits.Swap(entity="a", other="b", frame=40), "neither a nor b"),
        (edits.SetBoxes(entity="a", boxes=[{"frame": 50, "box": (0, 0, 9, 9)}]), "past the last"),
    ],
)
def test_a_range_edit_that_cannot_be_made_says_why(edit, cause):
    with pytest.raises(InputError, match=cause):
        edited(pair(), edit)


def test_undo_gives_the_same_graph_also_where_the_edit_withdrew_a_doubt(asked):
    seen = {"entity": "x", "frame": 0, "box": (0, 0, 9, 9)}
    memory = after(asked, ROLE, ops.ProposeClaim(kind="box", start=0, end=0, sightings=[seen]))
    undone = edited(memory, edits.Trim(entity="b", start=15, end=49), edits.Undo())
    assert scene_graph(undone) == scene_graph(memory)
