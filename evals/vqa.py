"""Questions about a video, answered by the model alone and by `Session.ask`.

Only questions with options, or with a label for an answer, are scored. Any other would need a
model to judge the answer.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..agents.common.question_probes import choice_probe, views_of
from ..memory.ontology import Ontology
from ..memory.operations import Rollback
from ..memory.state import Memory
from ..workspace import Session
from .cases import Case, Query
from .runs import Run

NOT_SHOWN = ("Prediction", "Feasibility")
"""STAR's kinds of question about what a clip does not show."""


@dataclass(frozen=True)
class Choice:
    query: Query
    options: tuple[str, ...]
    right: str


@dataclass(frozen=True)
class Mark:
    right: bool
    source: str


def choices_in(case: Case, ontology: Ontology) -> list[Choice]:
    """A question that a label answers has all the labels for its options."""
    names = {label: ontology.words_for(label)[0] for label in ontology.labels}
    choices = []
    for query in case.queries:
        if query.options and query.type not in NOT_SHOWN:
            choices.append(Choice(query, tuple(dict.fromkeys(query.options)), query.answer))
        elif not query.options and query.answer in names:
            choices.append(Choice(query, tuple(dict.fromkeys(names.values())), names[query.answer]))
    return choices


def _frames(memory: Memory, query: Query) -> tuple[int, int]:
    last = memory.footage.frames - 1
    return min(query.start or 0, last), last if query.end is None else min(query.end, last)


def without_graph(session: Session, choices: Sequence[Choice]) -> list[Mark]:
    """The model sees the keyframes: of a timed question, those of its own stretch."""
    memory, asker = session.memory, session.asker("global_audit")
    if not asker:
        return []
    footage = memory.footage
    spans = [_frames(memory, c.query) for c in choices]
    probes = [
        choice_probe(memory.ontology, views_of(footage, [span]), c.query.question, c.options)
        for c, span in zip(choices, spans, strict=True)
    ]
    answers = asker.ask(probes, "Answering")
    scores = [answers[probe].scores for probe in probes]
    said = [max(own, key=own.__getitem__, default="") for own in scores]
    return [Mark(best == choice.right, "model") for best, choice in zip(said, choices, strict=True)]


def with_graph(session: Session, choices: Sequence[Choice]) -> list[Mark]:
    memory, marks = session.memory, []
    for choice in choices:
        start, end = map(memory.footage.time_of, _frames(memory, choice.query))
        between = (start, end) if choice.query.end is not None else None
        found = session.ask(choice.query.question, choice.options, between=between)
        marks.append(Mark(found.answer == choice.right, found.source))
    return marks


def with_initial_graph(run: Run, choices: Sequence[Choice]) -> list[Mark]:
    back = Rollback(revision=run.judge.initial.revision)
    if back.revision != run.session.memory.revision:
        run.session.apply(back, supervisor="evaluation", wait=False)
    try:
        return with_graph(run.session, choices)
    finally:
        run.reset()


def count_answers(run: Run) -> Counter[str]:
    choices = choices_in(run.judge.case, run.verified.ontology)
    if not choices or not (alone := without_graph(run.session, choices)):
        return Counter()
    marks = {
        "no graph": alone,
        "the verified graph": with_graph(run.session, choices),
        "the initial graph": with_initial_graph(run, choices),
    }
    right = {f"answered with {name}": sum(m.right for m in own) for name, own in marks.items()}
    return Counter(right | {"queries": len(choices)})
