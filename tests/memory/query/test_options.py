import pytest

from impact_cycle.memory.errors import InputError
from impact_cycle.workspace.asking import ask
from tests.support.park import park

PARK = park()
ACTS = ["Put down the cup.", "Took the cup.", "Washed the window.", "Held the cup."]


def choose(question, options, between=None):
    return ask(PARK, lambda: None, question, options, between)


@pytest.mark.parametrize(
    ("question", "options", "between", "answer"),
    [
        ("Who rides the bike?", ["The adult.", "A kid", "the dog"], None, "A kid"),
        ("Who holds the ball?", ["dog", "child", "adult"], (8, 11), "child"),
        ("Who kicks the ball?", ["child", "Nobody"], None, "Nobody"),
        ("Is there a cat?", ["Yes", "No"], None, "No"),
        ("How many times is the ball thrown?", ["once", "twice", "3 times"], None, "twice"),
        ("How many people are there?", ["two", "three"], None, "three"),
        ("How long does the child ride?", ["2 seconds", "4 seconds"], None, "4 seconds"),
        ("What colour is the dog?", ["Black.", "Brown."], None, "Brown."),
        (
            "Which object was put down by the adult?",
            ["The cup/glass.", "The bag."],
            None,
            "The cup/glass.",
        ),
        ("What did the adult do while they were sitting on the bench?", ACTS, (14, 20), ACTS[0]),
        ("What did the adult do with the cup?", ["Put down.", "Took.", "Threw."], (9, 13), "Took."),
        (
            "What happened after the dog left?",
            ["Threw the ball.", "Rode the bike."],
            None,
            "Rode the bike.",
        ),
        (
            "What does the child do first?",
            ["gets on the bike", "throws the ball"],
            None,
            "throws the ball",
        ),
    ],
)
def test_the_memory_chooses(question, options, between, answer):
    found = choose(question, options, between)
    assert (found.answer, found.known, found.source) == (answer, True, "memory")
    assert found.citations


@pytest.mark.parametrize(
    ("question", "options", "answer"),
    [
        ("Who holds the ball?", ["child", "adult", "dog"], "adult"),
        ("Who kicks the ball?", ["horse", "bench", "child"], "child"),
        ("Who rides the bike in a hurry?", ["adult", "child"], "child"),
        (
            "What did the child do while juggling?",
            ["Rode the bike.", "Took the cup."],
            "Rode the bike.",
        ),
        ("What is the weather like?", ["sunny", "rainy"], "sunny"),
    ],
)
def test_what_the_claims_do_not_settle_is_called_a_guess(question, options, answer):
    found = choose(question, options)
    assert (found.answer, found.known, found.source) == (answer, False, "guess")
    assert any("guess" in note for note in found.notes)


@pytest.mark.parametrize(
    ("question", "options", "between", "cause"),
    [
        ("x" * 501, (), None, "500 characters"),
        ("Who?", ["a", " "], None, "is empty"),
        ("Who?", "adult", None, "not one text"),
        ("Who?", (), (5, 2), "no stretch"),
        ("Who?", (), (0, float("nan")), "no stretch"),
        ("Who holds the ball at 9 s?", (), (0, 3), "other seconds"),
    ],
)
def test_bad_input_is_refused_with_its_cause(question, options, between, cause):
    with pytest.raises(InputError, match=cause):
        choose(question, options, between)
