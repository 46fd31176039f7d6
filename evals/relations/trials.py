"""The three trials of relations. Each takes one case through a session, and counts."""

import json
from collections import Counter
from collections.abc import Sequence
from random import Random

from ...formats.ontology_file import closest_built_in
from ...memory import lexicon
from ...memory.operations import Rollback
from ...memory.projection import scene_graph
from ...memory.scene import Relation, SceneGraph
from ...workspace import Session, Settings
from ..cases import Case
from ..judging import memory_before
from ..runs import Bench
from ..scorecard import count_graph
from .moving import moved_spans, span_iou

MENDED = 0.7
"""The IoU from which a span is right, for the oracle and for the count."""
QUESTIONS_AN_ERROR = 2
ROUNDS = 2


def _fresh(bench: Bench, case: Case, graph: SceneGraph | None, settings: Settings) -> Session:
    """As the agents left it, also where an earlier evaluation has answered questions in it."""
    session = bench.session(case, graph, settings)
    verified = memory_before(session.memory, "human_supervisor")
    if session.memory.revision != verified.revision:
        session.apply(Rollback(revision=verified.revision), supervisor="evaluation")
    return session


def _found(case: Case, session: Session) -> Counter[str]:
    graph = session.graph()
    initial = scene_graph(memory_before(session.memory, "arbitration"))
    counts = count_graph(case, graph, "all")
    return Counter(
        {
            "true": counts["true relations"],
            "found at first": count_graph(case, initial, "all")["true relations found"],
            "found": counts["true relations found"],
            "relations": len(graph.relations),
            "questions on them": sum(q.kind in ("rel", "span") for q in session.questions()),
        }
    )


def from_raw(bench: Bench, case: Case, settings: Settings, seed: int) -> Counter[str]:
    ontology = settings.ontology or closest_built_in(e.label for e in case.truth.entities)
    settings = settings.model_copy(update={"ontology": ontology})
    return _found(case, _fresh(bench, case, None, settings))


def extended(bench: Bench, case: Case, settings: Settings, seed: int) -> Counter[str]:
    """Held or not is counted for each thing that can be carried, wherever it has a box."""
    tracks = case.truth.model_copy(update={"relations": (), "claims": ()})
    session = _fresh(bench, case, tracks, settings.model_copy(update={"extend": True}))
    counts, graph = _found(case, session), session.graph()
    for thing in case.truth.entities:
        for seen in thing.boxes if lexicon.is_one_of(thing.label, ("portable",)) else ():
            truly, said = (_is_held(g, thing.id, seen.frame) for g in (case.truth, graph))
            counts["held" if truly else "not held"] += 1
            counts["held, right" if truly else "not held, right"] += truly == said
    return counts


def _is_held(graph: SceneGraph, thing: str, frame: int) -> bool:
    return any(
        lexicon.fact(r.subject, r.predicate, r.object)[1:] == ("hold", thing)
        for r in graph.relations
        if r.start <= frame <= r.end
    )


def moved(bench: Bench, case: Case, settings: Settings, seed: int) -> Counter[str]:
    """The truth as it is, and then with moved spans, in several rounds."""
    counts: Counter[str] = Counter()
    if not (timed := _timed(case)):
        return counts
    clean = _fresh(bench, case, case.truth, settings)
    counts["right spans"] = len(timed)
    counts["asked about"] = sum(question.kind == "span" for question in clean.questions())
    for number in range(ROUNDS):
        for name, snapped in (("moved", False), ("snapped", True)):
            random = Random(f"{seed} {number} {name} {case.media.name}")
            wrong = moved_spans(case.truth, timed, clean.memory.footage.frames, random, snapped)
            if wrong:
                relations = tuple(wrong.get(r.id, r) for r in case.truth.relations)
                graph = case.truth.model_copy(update={"relations": relations})
                session = _fresh(bench, case, graph, settings)
                _supervise(session, case.truth, QUESTIONS_AN_ERROR * len(wrong))
                right = _right_spans(session, case.truth)
                counts[name] += len(wrong)
                counts[f"{name}, mended"] += len(right & wrong.keys())
                counts["right ones lost"] += len(timed - wrong.keys() - right)
    return counts


def _timed(case: Case) -> set[str]:
    """A graph file may say of a relation that its span is not known."""
    beside = case.media.with_suffix(".graph.json")
    listed = json.loads(beside.read_bytes()).get("relations", ()) if beside.is_file() else ()
    unknown = {relation["id"] for relation in listed if relation.get("span_known") is False}
    return {relation.id for relation in case.truth.relations} - unknown


def _right_spans(session: Session, truth: SceneGraph) -> set[str]:
    now = {relation.id: relation for relation in session.graph().relations}
    return {r.id for r in truth.relations if r.id in now and _is_true(now[r.id], [r])}


def _is_true(said: Relation, truths: Sequence[Relation]) -> bool:
    return any(
        (r.subject, r.predicate, r.object) == (said.subject, said.predicate, said.object)
        and span_iou(r, said) >= MENDED
        for r in truths
    )


def _supervise(session: Session, truth: SceneGraph, questions: int) -> None:
    """In the order of the queue. A question of another kind is left open, and counts as asked."""
    asked: set[str] = set()
    for _ in range(questions):
        if not (question := next((q for q in session.questions() if q.id not in asked), None)):
            return
        asked.add(question.id)
        if question.kind == "span":
            key = session.memory.claims[question.claim].name
            said = next(r for r in session.graph().relations if r.id == key)
            answer = "yes" if _is_true(said, truth.relations) else "no"
            session.answer(question.id, answer, supervisor="oracle")
