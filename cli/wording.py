"""A question for a terminal, which shows no picture: where to look, and what an answer does."""

from collections.abc import Iterator, Sequence

from ..memory.naming import awaits_name
from ..memory.questions import Question
from ..memory.record import Json
from ..memory.state import Memory

MOST_SPANS = 5
LABELS_SHOWN = 5
REPAIRS = {
    "merge": "joins {entity} to {into}",
    "split": "splits {entity} at frame {frame}",
    "swap": "swaps the boxes of {entity} and {other} from frame {frame}",
    "set_boxes": "gives {entity} the suggested boxes",
    "remove_boxes": "removes the boxes of {entity} from frames {start} to {end}",
    "trim": "trims {entity} to frames {start} to {end}",
    "fill": "fills the gaps of {entity} on frames {start} to {end}",
    "add_entity": "adds it as a new {label}",
    "set_span": "moves {relation} to frames {start} to {end}",
}


def frames_in_words(spans: Sequence[tuple[int, int]]) -> str:
    first, last = spans[0][0], spans[-1][1]
    if len(spans) > MOST_SPANS:
        return f"{sum(end - start + 1 for start, end in spans)} frames between {first} and {last}"
    named = ", ".join(f"{start}" if start == end else f"{start} to {end}" for start, end in spans)
    return f"frame {named}" if first == last else f"frames {named}"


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
    for answer, edits in memory.repairs_of(claim).items():
        if edits:
            yield f"  {answer} {', and '.join(map(_repair_in_words, edits))}"


def _repair_in_words(edit: Json) -> str:
    """A kind of the user's own may repair with any edit."""
    return REPAIRS.get(edit["op"], "makes the edit {op}").format_map(edit)
