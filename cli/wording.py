"""Words that several commands share: a question with no picture, and the money spent."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..formats.wording import frames_in_words, repairs_in_words
from ..memory.money import in_dollars
from ..memory.naming import awaits_name
from ..memory.questions import Question
from ..memory.state import Memory

if TYPE_CHECKING:
    from ..workspace import Status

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


def money_in_words(statuses: Sequence["Status"]) -> str:
    costs = [status.cost for status in statuses if status.cost is not None]
    unpriced = sum(status.unpriced_requests for status in statuses)
    parts = [f"spent on hosted models: {in_dollars(sum(costs))}"] * bool(costs)
    parts += [f"{unpriced} request(s) went to a model with no known price"] * bool(unpriced)
    return "; ".join(parts)
