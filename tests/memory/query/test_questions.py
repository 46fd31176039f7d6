from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impact_cycle.memory import operations as ops
from impact_cycle.memory.answering import DOES_NOT_KNOW, Asking, recall
from tests.support.memories import after
from tests.support.park import THINGS, park

LINES = Path(__file__).with_name("questions.txt").read_text().splitlines()
CASES = [tuple(line.split(" | ")) for line in LINES if " | " in line]
WORDS = sorted({word for question, _ in CASES for word in question.split()})


@pytest.fixture(scope="module")
def ask():
    asking = Asking(park())
    return lambda question: asking.answer(asking.read(question)).recollection


def is_as_expected(found, expected):
    if expected.startswith("?"):
        return not found.known and expected[1:] in found.answer
    fits = expected[1:] in found.answer if expected.startswith("~") else found.answer == expected
    return fits and found.known and (found.citations or expected == "20.0 s")


def test_everyday_questions(ask):
    answers = [(question, ask(question), expected) for question, expected in CASES]
    assert len(answers) > 250
    assert [(q, got.answer) for q, got, wanted in answers if not is_as_expected(got, wanted)] == []


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.sampled_from(CASES), st.integers(0, 12), st.lists(st.sampled_from(WORDS), max_size=3))
def test_a_strange_word_is_never_passed_over(ask, case, at, noise):
    words = case[0].split()
    ask(" ".join([*words[:at], *noise, *words[at:]]))
    found = ask(" ".join([*words[:at], "zorbly", *words[at:]]))
    assert not found.known
    assert "zorbly" in found.answer or "why or how" in found.answer


def test_each_throw_is_cited_with_its_time(ask):
    found = ask("How many times does the child throw it?")
    assert [(cited.start, cited.end) for cited in found.citations] == [(7, 7.4), (10, 10.4)]


def test_a_place_that_no_claim_records_is_named(ask):
    found = ask("Who rides the bicycle on the road?")
    assert (found.answer, found.unplaced) == ("child", ("on the road",))
    assert '"on the road"' in found.notes[0]


def test_a_claim_in_doubt_is_no_yes():
    memory = park(THINGS | {"e12": ("aircraft", 3, 5, None)}, scores={"e12": 0.14})
    found = recall(memory, "Is there an airplane?")
    assert not found.known and found.undecided and "e12 is really there (14%)" in found.answer
    counted = recall(memory, "How many vehicles are there?")
    assert counted.answer == "3" and "the answer is 4" in counted.notes[0]
    claims = memory.claims_on("e12")[::-1]
    for decision, answer in ((ops.Accept, "yes"), (ops.Reject, "no")):
        decided = after(memory, "human_supervisor", *(decision(claim=c.id) for c in claims))
        assert recall(decided, "Is there an airplane?").answer == answer


def test_an_answer_says_whether_its_claims_are_decided():
    memory, question = park(), "Who rides the bicycle?"
    found = recall(memory, question)
    assert found.undecided and found.citations[0].claim in found.notes[-1]
    decided = after(memory, "human_supervisor", *(ops.Accept(claim=key) for key in memory.claims))
    assert not recall(decided, question).undecided and not recall(decided, question).notes


def test_a_person_is_not_known_to_be_a_baby():
    memory = park({"e1": ("person", 0, 20, None)}, [], ontology="coco")
    assert recall(memory, "Is there a baby?").answer.startswith(DOES_NOT_KNOW)
    assert recall(memory, "How many people are there?").answer == "1"


def test_a_users_own_words_in_any_form():
    things = {"e1": ("juggler", 0, 20, None), "e2": ("Traffic_Cone", 0, 20, None)}
    memory = park(things, [("e2", "juggled by", "e1", 2, 5)])
    assert recall(memory, "Who juggles traffic cones?").answer == "juggler"
    assert recall(memory, "how long is the traffic cone being juggled").answer == "3.0 s"
    assert "juggler" in recall(memory, "How many people are there?").answer


def test_without_boxes_it_cannot_tell_when_something_is_there():
    memory = park(relations=[], things={"e1": ("dog", 0, 0, None)})
    assert recall(memory, "Is there a dog?").answer == "yes"
    assert "Without boxes" in recall(memory, "Is there a dog at 3 s?").answer
