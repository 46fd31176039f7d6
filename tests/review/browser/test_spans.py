"""The question about a relation's span."""

import pytest
from playwright.sync_api import expect

from tests.support.scripted import street_graph

pytestmark = pytest.mark.slow


def test_both_spans_are_shown_and_no_takes_the_suggested(visit, start):
    graph = street_graph()
    graph["entities"][0]["boxes"] = graph["entities"][0]["boxes"][:25]
    graph["relations"] = [graph["relations"][0] | {"start": 15, "end": 39}]
    session = start(graph, backend="none")
    early_end = session.questions()[0]
    assert early_end.kind == "missing"
    session.answer(early_end.id, "no")
    tab = visit(session)
    expect(tab(".spans b")).to_have_text(["0:00.6 to 0:01.6", "0:00.0 to 0:01.0"])
    tab.answer("n")
    tab.saved()
    assert [(r.start, r.end) for r in session.graph().relations] == [(0, 24)]
