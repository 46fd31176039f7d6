import pytest

from impact_cycle.memory import operations as ops
from impact_cycle.memory.answering import recall
from tests.support.memories import after, built
from tests.support.scripted import street_graph

STREET = built(street_graph())


@pytest.mark.parametrize(
    ("question", "answer", "claims"),
    [
        ("What is the person riding?", "bicycle", ["c8"]),
        ("what does the man in white ride on the road", "bicycle", ["c8"]),
        ("Who rides the bike?", "person", ["c8"]),
        ("Who rode the bicycle?", "person", ["c8"]),
        ("Is someone riding a bicycle?", "yes", ["c8"]),
        ("When is the person riding the bicycle?", "from 0.0 to 2.0 s", ["c8"]),
        ("How many people are riding?", "1", ["c8"]),
        ("What is left of the blue car?", "bicycle", ["c9"]),
        ("What colour is the car?", "blue", ["c7"]),
        ("Is the car blue?", "yes", ["c6", "c7"]),
        ("How many cars are there?", "1", ["c6"]),
        ("Is there a car in the video?", "yes", ["c6"]),
        ("What is in the video?", "person, bicycle, car", ["c2", "c4", "c6"]),
        ("Who is there?", "person", ["c2"]),
        ("What is the person doing?", "the person person is riding the bicycle bicycle", ["c8"]),
    ],
)
def test_an_answer_cites_its_claims(question, answer, claims):
    found = recall(STREET, question)
    assert (found.answer, [citation.claim for citation in found.citations]) == (answer, claims)
    assert (found.citations[0].start, found.citations[0].end) == (0, 1.96)


@pytest.mark.parametrize(
    "question",
    [
        "",
        "Why is the person riding the bicycle?",
        "Is there a unicorn?",
        "Is the person riding a unicorn?",
        "What is the unicorn riding?",
        "Who rides the unicorn?",
        "What is left of the red car?",
        "What color is the bicycle?",
        "What is the weather like?",
        "How old is the person?",
    ],
)
def test_what_the_memory_does_not_hold_is_not_guessed(question):
    found = recall(STREET, question)
    assert not found.known and found.answer.startswith("The memory does not know.")
    assert ("unicorn" in found.answer) == ("unicorn" in question)


@pytest.mark.parametrize(
    ("question", "answer", "claims"),
    [
        ("Is there a dog?", "no", ["c2", "c4", "c6"]),
        ("Is the car red?", "no", ["c7"]),
        ("Is the bicycle riding the person?", "no", ["c4"]),
        ("Who is not riding the bicycle?", "nobody", ["c8"]),
        ("What is the person holding?", "nothing", ["c2"]),
    ],
)
def test_a_denial_cites_what_comes_nearest(question, answer, claims):
    found = recall(STREET, question)
    assert (found.answer, [citation.claim for citation in found.citations]) == (answer, claims)
    assert found.known


def test_a_correction_changes_the_answer():
    question = "What is the person riding?"
    corrected = after(STREET, "human_supervisor", ops.Rewrite(claim="c4", value="motorcycle"))
    assert recall(corrected, question).answer == "motorcycle"
    rejected = after(STREET, "human_supervisor", ops.Reject(claim="c3"))
    assert recall(rejected, question).answer == "nothing"
