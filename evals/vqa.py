"""Question answering with no graph, the initial graph and the verified graph.

Only questions with options, or with a label for an answer, are scored. Any other would need a
model to judge the answer.
"""

from collections import Counter

from ..agents.evidence.probes import same_thing
from ..backends.protocols import Probe
from ..memory import lexicon
from ..memory.answering import recall
from ..memory.projection import scene_graph
from ..memory.state import Memory
from ..prompts import prompt
from ..video.pictures import View
from .cases import Query
from .runs import Run

MOST_FRAMES = 6
MOST_FACTS = 12


def count_answers(run: Run) -> Counter[str]:
    session, memory = run.session, run.verified
    ontology = memory.ontology
    queries = [q for q in run.judge.case.queries if q.options or q.answer in ontology.labels]
    asker = session.asker("global_audit")
    if not queries or not asker:
        return Counter()
    counts = Counter(queries=len(queries))
    graphs = {
        "no graph": None,
        "the initial graph": run.judge.initial,
        "the verified graph": memory,
    }
    for name, graph in graphs.items():
        recalled = {query: _from_memory(graph, query) for query in queries}
        probes = {q: _probe(memory, graph, q) for q, said in recalled.items() if said is None}
        answers = asker.ask(list(probes.values()), "Answering")
        for query in queries:
            said = recalled[query]
            if said is None:
                scores = answers[probes[query]].scores
                said = max(scores, key=scores.__getitem__, default="")
            right = said == query.answer or (
                not query.options and same_thing(ontology, said, query.answer)
            )
            counts[f"answered with {name}"] += right
    return counts


def _from_memory(graph: Memory | None, query: Query) -> str | None:
    found = recall(graph, query.question) if graph and not query.options else None
    return found.answer.split(", ")[0] if found and found.known else None


def _probe(memory: Memory, graph: Memory | None, query: Query) -> Probe:
    """What the memory cannot answer goes to the model, with the keyframes and the graph's facts."""
    frames = memory.footage.keyframes
    views = tuple(map(View, frames[:: -(-len(frames) // MOST_FRAMES)]))
    words = [memory.ontology.words_for(label) for label in memory.ontology.labels]
    synonyms = {} if query.options else {name: tuple(others) for name, *others in words}
    question = query.question.rstrip("? ") + "?"
    context = prompt("facts", facts=_facts(graph)) if graph else ""
    return Probe(
        views, question, query.options or tuple(synonyms), synonyms=synonyms, context=context
    )


def _facts(memory: Memory) -> str:
    graph = scene_graph(memory)
    names = {entity.id: lexicon.with_article(entity.label) for entity in graph.entities}
    relations = [
        f"{names[r.subject]} {lexicon.predicate(r.predicate).phrase} {names[r.object]}"
        for r in graph.relations
    ]
    return "; ".join(list(dict.fromkeys([*names.values(), *relations]))[:MOST_FACTS])
