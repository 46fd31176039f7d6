"""A question for a terminal, which shows no picture: where to look, and what an answer does."""

from collections.abc import Iterator

from ..formats.wording import frames_in_words, repairs_in_words
from ..memory.naming import awaits_name
from ..memory.questions import Question
from ..memory.state import Memory

LABELS_SHOWN = 5


def question_in_words(memory: Memory, question: Question) -> Iterator[str]:
    claim = memory.claims[question.claim]
    yield f"{question.id}: {question.text}"
    for seen in question.sightings:
        box = [*map(round, seen.box)]
        yield f"  look at {seen.entity or 'the suggested box'} on frame {seen.frame}, at {box}"
    answers = " / ".join(question.options)
    if awaits_name(memory, claim):
        likely = ", ".join(question.options[2:][:LABELS_SHOWN])
        answers = f"yes / any label of the ontology, such as {likely} / no, if none fits"
    yield f"  answers, for {frames_in_words([(question.start, question.end)])}: {answers}"
    for answer, repair in repairs_in_words(memory, claim).items():
        yield f"  {answer} {repair}"
