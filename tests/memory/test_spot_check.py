import pytest

from impact_cycle import InputError, edits
from impact_cycle.memory.spot_check import upper_bound
from tests.support.scripted import street_graph


@pytest.mark.parametrize(
    ("wrong", "answered", "bound"), [(0, 30, 1 - 0.05 ** (1 / 30)), (1, 2, 0.95**0.5), (3, 3, 1)]
)
def test_the_upper_bound_worked_by_hand(wrong, answered, bound):
    assert upper_bound(wrong, answered) == pytest.approx(bound, abs=1e-4)


def test_every_answer_lowers_the_errors_expected(waiting):
    assert waiting.status().expected_errors == 4.5
    assert waiting.answer("q-c7", "yes").expected_errors == 4
    assert waiting.answer("q-c3", "no").expected_errors == 2
    with pytest.raises(InputError, match="nothing to spot-check"):
        waiting.apply(edits.SpotCheck())


def test_a_spot_check_asks_accepted_claims_and_bounds_their_errors(cli, world, start):
    session = start(street_graph())
    for claim in ("c1", "c2", "c3", "c4", "c5", "c6"):
        session.apply(edits.Lock(claim=claim))
    status = cli("spot-check", session.id, "--size", 2, "--json").json()
    assert status["spot_check"] == {"answered": 0, "wrong": 0, "open": 2, "upper_bound": None}
    first, second = session.questions()
    assert {first.claim, second.claim} < {"c7", "c8", "c9"}
    session.answer(first.id, "no")
    assert "1 of 2 wrong, 0 open: at most 97.5%" in cli("answer", session.id, second.id, "yes").out
    for _ in range(3):
        status = session.apply(edits.Undo())
    assert (status.spot_check, status.state) == (None, "done")


def test_ask_cites_claims_and_times(cli, waiting):
    result = cli("ask", waiting.id, "What is the person riding?")
    assert result.out.startswith("bicycle\n  c8: ") and "0.0 to 2.0 s (escalated)" in result.out
    assert cli("ask", waiting.id, "Is there a dog?", "--json").json()["answer"] == "no"
