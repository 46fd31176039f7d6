"""A hosted model may write the query of a question that the parser cannot read."""

import json

import pytest

from impact_cycle import Session

QUESTION = "Which means of transport does the person get about on?"
CLAUSE = {"subject": {"labels": ["person"]}, "predicates": ["ride"], "object": {"role": "asked"}}


@pytest.fixture
def session(run):
    return Session(run().json()["session"])


def reply_with(provider, written):
    provider.calls.clear()
    text = written if isinstance(written, str) else json.dumps(written)
    provider.answer = lambda call, item: (text, 0.9)


def test_the_memory_answers_the_models_query(session, provider):
    reply_with(provider, {"query": {"asks": "which", "clause": CLAUSE}})
    assert session.ask("What does the person ride?").known and not provider.calls

    found = session.ask(QUESTION)
    assert (found.answer, found.known, found.source) == ("bicycle", True, "memory")
    assert found.citations[0].claim == "c8" and "wrote the query" in found.notes[0]
    (call,) = provider.calls
    assert not call.pictures and QUESTION not in call.items[0]["question"]
    assert json.loads(call.asked["notes"]["note 1"])["question"] == QUESTION


@pytest.mark.parametrize("backend", ["openai"])
def test_a_query_is_checked_before_it_runs(session, provider):
    which = {"asks": "which", "clause": CLAUSE}
    for number, (written, cause) in enumerate(
        [
            ("bicycle", "Invalid JSON"),
            ({"query": which | {"sql": "DROP TABLE sessions"}}, "query.sql"),
            ({"query": which | {"clause": CLAUSE | {"predicates": ["fly"]}}}, "has no fly"),
            ({"query": which | {"clause": CLAUSE | {"object": {}}}}, "the role 'asked'"),
            ({"query": which, "unplaced": ["x" * 5000]}, "4000 characters"),
        ]
    ):
        reply_with(provider, written)
        found = session.ask(f"{QUESTION} {number}")
        assert not found.known and "was refused" in found.notes[0] and cause in found.notes[0]

    reply_with(provider, {"query": which, "unplaced": ["about"]})
    found = session.ask(QUESTION)
    assert not found.known and '"about"' in found.answer
