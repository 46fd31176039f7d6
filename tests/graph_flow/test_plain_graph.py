"""`build_graph`, used as any LangGraph user would."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import TypedDict

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

from impact_cycle import Session, build_graph, scene_graph_of
from impact_cycle.graph_flow.turns import TurnTakingGraph
from tests.support.scripted import street_graph, write_json

THREAD = {"configurable": {"thread_id": "1"}}
NO_MODELS = {"backend": "none"}


@pytest.fixture
def given(street_video, tmp_path):
    graph = write_json(tmp_path / "graph.json", street_graph())
    return {"video": str(street_video), "graph": str(graph)}


@pytest.fixture
def paused(given):
    graph = build_graph(checkpointer=InMemorySaver())
    return graph, graph.invoke(given, THREAD, context=NO_MODELS)


def asked(state):
    return state["__interrupt__"][0].value


def locked(state):
    return [claim.id for claim in scene_graph_of(state).claims if claim.locked]


def test_it_pauses_at_each_question_and_ends_with_the_graph(paused):
    graph, state = paused
    assert graph.get_state(THREAD).next == ("human_supervisor",)
    answered = []
    while "__interrupt__" in state:
        answered.append(asked(state)["claim"])
        state = graph.invoke(Command(resume="yes"), THREAD)
    assert sorted(answered) == locked(state) and len(answered) == 9
    assert [len(entity.boxes) for entity in scene_graph_of(state).entities] == [50] * 3
    assert Session.all() == []
    state = graph.invoke(Command(resume={"op": "undo"}), THREAD)
    assert asked(state)["claim"] == answered[-1]


def test_a_bad_answer_pauses_again_and_does_not_stick(paused):
    graph, first = paused
    state = graph.invoke(Command(resume="perhaps"), THREAD)
    assert "not an answer" in asked(state)["problem"]
    assert locked(graph.invoke(Command(resume="yes"), THREAD)) == [asked(first)["claim"]]


def test_an_answer_sent_twice_by_its_interrupts_id_counts_once_and_says_so(paused):
    graph, first = paused
    answer = Command(resume={first["__interrupt__"][0].id: "yes"})
    graph.invoke(answer, THREAD)
    state = graph.invoke(answer, THREAD)
    assert locked(state) == [asked(first)["claim"]]
    assert "already answered" in asked(state)["problem"]


@pytest.mark.parametrize("named", [True, False])
def test_simultaneous_answers_are_all_kept_and_none_goes_to_an_unseen_question(
    paused, monkeypatch, named
):
    graph, first = paused
    together, meant = threading.Barrier(4), TurnTakingGraph._edit_meant
    monkeypatch.setattr(TurnTakingGraph, "_edit_meant", lambda *a: (meant(*a), together.wait())[0])
    claims = ["c1", "c2", "c3", "c4"]
    replies = [{"question": f"q-{c}", "value": "yes"} if named else "yes" for c in claims]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda reply: graph.invoke(Command(resume=reply), THREAD), replies))
    assert locked(graph.get_state(THREAD).values) == (claims if named else [asked(first)["claim"]])


def test_it_can_be_resumed_from_inside_its_own_stream(given):
    graph = build_graph(InMemorySaver())
    for update in graph.stream(given, THREAD, context=NO_MODELS, durability="sync"):
        if "__interrupt__" in update:
            state = graph.invoke(Command(resume="yes"), THREAD)
    assert len(locked(state)) == 1


def test_it_runs_asynchronously(given):
    async def answer_one():
        graph = build_graph(InMemorySaver())
        await graph.ainvoke(given, THREAD, context=NO_MODELS)
        return await graph.ainvoke(Command(resume="yes"), THREAD)

    assert len(locked(asyncio.run(answer_one()))) == 1


def test_without_a_checkpointer_it_runs_to_its_first_question(given):
    assert asked(build_graph().invoke(given, context=NO_MODELS))["options"][:2] == ["yes", "no"]


def test_it_is_a_node_of_somebody_elses_graph(given):
    class Theirs(TypedDict, total=False):
        video: str
        graph: str
        memory: dict
        boxes: int

    def count(state):
        return {"boxes": sum(len(entity.boxes) for entity in scene_graph_of(state).entities)}

    theirs = StateGraph(Theirs).add_sequence([("correct", build_graph()), ("count", count)])
    theirs = theirs.add_edge(START, "correct").compile(InMemorySaver())
    state = theirs.invoke(given, THREAD, context=NO_MODELS)
    while "__interrupt__" in state:
        state = theirs.invoke(Command(resume="yes"), THREAD)
    assert (state["boxes"], len(locked(state))) == (150, 9)
    assert len(locked(theirs.get_state(THREAD).values)) == 9


def test_a_session_resumes_the_interrupt_at_which_it_waits(waiting):
    waiting.answer("q-c1", "yes")
    with waiting.store.checkpointer() as checkpointer:
        _, paused, *_ = checkpointer.list({"configurable": {"thread_id": waiting.id}})
    assert {"__interrupt__", "__resume__", "memory"} <= {w[1] for w in paused.pending_writes}
