"""A hosted model looks at what the cheap witnesses leave in doubt, and at nothing else."""

from dataclasses import replace

import pytest

from impact_cycle.agents.evidence.tracks import second_look
from impact_cycle.agents.evidence.tracks.findings import SplitFrom
from impact_cycle.evals.tracks.editing import edited
from tests.agents.boxes.test_sweeps import BICYCLE, CAR, PERSON, graph, jumped
from tests.support.loopback import tell_the_truth, things_in

SPOILT = {
    "box": [jumped(PERSON, 21, 32), BICYCLE, CAR],
    "missing": [PERSON, BICYCLE.before(31), CAR],
    "identity": edited([PERSON, BICYCLE, CAR], [SplitFrom("person", 25)]),
}


def looks(provider):
    items = [(call, item) for call in provider.calls for item in call.items]
    return [(call, item) for call, item in items if "mark" in item["question"]]


@pytest.fixture
def doubts(world, start):
    def doubts(paths, kind, **settings):
        memory = start(graph(*paths), **settings).memory
        return [claim for claim in memory.claims.values() if claim.type == kind]

    return doubts


def test_right_tracks_and_plain_errors_get_no_look(doubts, provider):
    assert doubts([PERSON, BICYCLE, CAR], "box", backend="openai") == []
    (plain,) = doubts(SPOILT["box"], "box", backend="openai")
    assert plain.risk > second_look.BEYOND_DOUBT and looks(provider) == []


@pytest.mark.parametrize(
    ("kind", "shown"), [("box", [None]), ("missing", ["bicycle"]), ("identity", ["person"] * 2)]
)
def test_its_word_moves_the_chance_of_a_doubt(doubts, provider, monkeypatch, kind, shown):
    monkeypatch.setattr(second_look, "BEYOND_DOUBT", 1)
    (before,) = doubts(SPOILT[kind], kind)
    # Here it is wrong each time: it passes the box, and denies the other two.
    said = ("yes" if kind == "box" else "no", 0.99)
    provider.answer = lambda c, item: (
        said if "mark" in item["question"] else tell_the_truth(c, item)
    )
    (after,) = doubts(SPOILT[kind], kind, cascade={"backend": "openai"})
    ((call, item),) = looks(provider)
    assert [things_in(call, {"look": [place]})[0] for place in item["look"]] == shown
    assert after.risk == pytest.approx(before.risk / (9 - 8 * before.risk), abs=0.04)
    assert after.status == "escalated" and "the hosted model gives" in after.reason


def test_a_slight_doubt_that_it_speaks_against_is_not_asked(doubts, provider, monkeypatch):
    told = second_look._told

    def slight(finding, answers):
        outcomes = {
            k: replace(o, chance=0.4 if o.repair else 0.6) for k, o in finding.outcomes.items()
        }
        return told(replace(finding, outcomes=outcomes), answers)

    monkeypatch.setattr(second_look, "BEYOND_DOUBT", 1)
    monkeypatch.setattr(second_look, "_told", slight)
    provider.answer = lambda call, item: ("no", 0.99)
    assert doubts(SPOILT["missing"], "missing", cascade={"backend": "openai"}) == []


def test_a_doubt_stays_as_it_was_if_the_model_cannot_tell(doubts, provider, monkeypatch):
    monkeypatch.setattr(second_look, "BEYOND_DOUBT", 1)
    provider.answer = lambda call, item: ("cannot tell", 0.5)
    asked = doubts(SPOILT["box"], "box", cascade={"backend": "gemini"})
    assert asked == doubts(SPOILT["box"], "box") and looks(provider)
