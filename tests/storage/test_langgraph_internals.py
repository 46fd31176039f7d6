"""What we rely on of LangGraph beyond its public interface. Run this before moving its bound."""

import inspect
import time
from importlib import import_module
from operator import attrgetter
from typing import TypedDict

import pytest
from langgraph.channels.delta import DeltaChannel
from langgraph.checkpoint.base import id as ids
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_config
from langgraph.graph import START, StateGraph
from langgraph.types import Command, Send, interrupt

from impact_cycle import Session
from impact_cycle.storage.langgraph_internals import runs
from tests.support.scripted import street_graph

CHANGED = "LangGraph has changed this: adapt storage/langgraph_internals/{}.py"
THREAD = {"configurable": {"thread_id": "1"}}


class Seen(TypedDict, total=False):
    seen: object


def graph_of(node, checkpointer=None, route=lambda state: "node"):
    graph = StateGraph(Seen).add_node("node", node)
    return graph.add_conditional_edges(START, route).compile(checkpointer)


@pytest.mark.parametrize(
    ("module", "name", "user"),
    [
        ("checkpoint.base.id", "_last_v6_timestamp", "checkpoint_order"),
        ("checkpoint.serde.types", "_DeltaSnapshot.value", "stored_values"),
        ("checkpoint.base", "BaseCheckpointSaver.get_delta_channel_history", "cached_reads"),
        ("channels.delta", "DeltaChannel.snapshot_frequency", "memory_channel"),
        ("utils.config", "ensure_config", "runs"),
    ],
)
def test_the_private_names_are_there(module, name, user):
    try:
        attrgetter(name)(import_module(f"langgraph.{module}"))
    except (ImportError, AttributeError):
        pytest.fail(CHANGED.format(user))


def test_the_delta_channel_has_no_way_to_its_value_that_we_do_not_know():
    methods = {name for name, _ in inspect.getmembers(DeltaChannel, inspect.isfunction)}
    known = {"update", "replay_writes", "from_checkpoint", "checkpoint", "copy", "get"}
    known |= {"is_available", "consume", "finish"}
    assert {m for m in methods if not m.startswith("_")} == known, CHANGED.format("memory_channel")


def test_a_sent_node_can_tell():
    def node(state):
        return {"seen": runs.was_sent()}

    sent = graph_of(node, route=lambda state: [Send("node", {})])
    told = graph_of(node).invoke({})["seen"], sent.invoke({})["seen"]
    assert told == (False, True), CHANGED.format("runs")


def test_a_run_inside_a_node_has_no_thread_of_its_own():
    graph = graph_of(lambda state: {"seen": runs.own_thread(get_config())}, InMemorySaver())
    told = runs.own_thread(THREAD), graph.invoke({}, THREAD)["seen"]
    assert told == ("1", None), CHANGED.format("runs")


def test_a_pause_is_read_from_its_checkpoint():
    def node(state):
        raise ValueError(interrupt({"id": "q-c1"}))

    graph = graph_of(node, saver := InMemorySaver())
    (asked,) = graph.invoke({}, THREAD)["__interrupt__"]
    pause = runs.pause_at(saver.get_tuple(THREAD))
    assert (pause.question, pause.untouched) == ("q-c1", True), CHANGED.format("runs")
    assert runs.split_resume({asked.id: "yes"}) == (pause.interrupt, "yes"), CHANGED.format("runs")
    with pytest.raises(ValueError, match="yes"):
        graph.invoke(Command(resume="yes"), THREAD)
    assert not runs.pause_at(saver.get_tuple(THREAD)).untouched, CHANGED.format("runs")


@pytest.mark.parametrize("behind", [600, 10 * 365 * 86400])
def test_a_slow_clock_loses_no_answer(either_store, waiting, monkeypatch, behind):
    waiting.answer("q-c1", "yes")
    true_time = time.time_ns
    for claim in ("c2", "c3"):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time_ns", lambda: true_time() - int(behind * 1e9))
            patch.setattr(time, "time", lambda: time.time_ns() / 1e9)
            patch.setattr(ids, "_last_v6_timestamp", None)  # As in another process.
            Session(waiting.id).answer(f"q-{claim}", "yes")
    waiting.answer("q-c4", "yes")
    claims = Session(waiting.id).memory.claims
    assert all(claims[f"c{number}"].locked for number in (1, 2, 3, 4))


def test_another_process_replays_the_verifiers_in_the_order_they_were_applied(
    either_store, world, start
):
    for _ in range(3):  # The order of their tasks' ids differs from run to run.
        session = start(street_graph(car="bus"))
        assert Session(session.id).log() == session.log()
