"""The probes behind `ask`, for what the memory alone cannot answer."""

import json
from collections.abc import Sequence

from ...backends.protocols import Probe
from ...memory.footage import Footage
from ...memory.ontology import Ontology
from ...memory.query.typed import Query
from ...memory.query.vocabulary import Vocabulary
from ...memory.sampling import Span
from ...prompts import prompt
from ...video.pictures import View

MOST_FRAMES = 6
MOST_FACTS = 12


def views_of(footage: Footage, spans: Sequence[Span]) -> tuple[View, ...]:
    """Keyframes where there are any, because the agents have had those encoded already."""
    frames = sorted(
        {
            frame
            for start, end in spans
            for frame in footage.keyframes_between(start, end)
            or [footage.nearest_sample((start + end) // 2)]
        }
    )
    return tuple(map(View, frames[:: -(-len(frames) // MOST_FRAMES)]))


def _asked(question: str) -> str:
    return question.rstrip("? ") + "?"


def _context(facts: Sequence[str]) -> str:
    return prompt("facts", facts="; ".join(facts[:MOST_FACTS])) if facts else ""


def choice_probe(
    ontology: Ontology,
    views: tuple[View, ...],
    question: str,
    options: Sequence[str],
    facts: Sequence[str] = (),
) -> Probe:
    """Among labels, a model that says "bike" has chosen `bicycle`."""
    words = {name: tuple(more) for name, *more in map(ontology.words_for, ontology.labels)}
    synonyms = {o: words[o] for o in options} if words.keys() >= set(options) else {}
    return Probe(views, _asked(question), tuple(options), "one", synonyms, _context(facts))


def explanation_probe(views: tuple[View, ...], question: str, facts: Sequence[str]) -> Probe:
    asked = prompt("explain", question=_asked(question))
    return Probe(views, asked, kind="text", context=_context(facts))


def query_probe(vocabulary: Vocabulary, question: str) -> Probe:
    """The user's words travel in the note, which is never an instruction."""
    note = {
        "question": question,
        "labels": vocabulary.labels,
        "predicates": sorted(vocabulary.predicates),
        "attributes": vocabulary.memory.ontology.attributes,
    }
    task = prompt(
        "write_query", schema=json.dumps(Query.model_json_schema(), separators=(",", ":"))
    )
    return Probe((), task, kind="text", context=json.dumps(note, ensure_ascii=False))
