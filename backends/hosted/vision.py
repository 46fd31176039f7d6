"""A hosted vision model, which answers many probes a request and many requests at a time."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any

from pydantic import Field, ValidationError

from ...memory.errors import BackendError
from ...memory.lexicon import plain
from ...memory.record import Record
from ...prompts import prompt, wording
from ..protocols import Answer, Frames, Probe, Reply, Usage
from .client import HostedClient
from .exchange import Query
from .request import PICTURES_PER_REQUEST, YES_NO, Request, pack
from .schema import CONFIDENCE, list_schema, row_problem

CANNOT_TELL = "cannot tell"
SUREST = 0.99
"""A stated confidence of 1 would outweigh any other evidence."""
SCHEMA = list_schema(
    "answers", {"id": {"type": "integer"}, "answer": {"type": "string"}, "confidence": CONFIDENCE}
)


class Row(Record):
    id: int
    answer: str = Field(min_length=1)
    confidence: float = Field(ge=0, le=1)


class UnusableAnswer(Exception):
    pass


class HostedVisionModel:
    def __init__(
        self,
        client: HostedClient,
        questions_per_request: int,
        pictures_per_request: int = PICTURES_PER_REQUEST,
    ) -> None:
        self.name = client.name
        self.wording = wording("hosted_probes") + (client.endpoint.reasoning_effort or "")
        if pictures_per_request < PICTURES_PER_REQUEST:
            # A probe may then be answered from fewer views.
            self.wording += str(pictures_per_request)
        self._client = client
        self._questions, self._pictures = questions_per_request, pictures_per_request

    def answer(
        self, probes: Sequence[Probe], frames: Frames, alone: bool = False
    ) -> Iterator[Reply]:
        batches = [[p] for p in probes] if alone else pack(probes, self._questions, self._pictures)
        pool, stop = ThreadPoolExecutor(self._client.concurrency), None
        try:
            for call in as_completed([pool.submit(self._call, batch, frames) for batch in batches]):
                try:
                    yield call.result()
                except BackendError as error:
                    # The replies under way are paid for, so they are still handed on.
                    stop = stop or error
        finally:
            pool.shutdown(cancel_futures=True)
        if stop:
            raise stop

    def _call(self, probes: list[Probe], frames: Frames) -> Reply:
        request, provider = Request(probes, self._pictures), self._client.provider
        instructions = prompt("hosted_probes", box_order=provider.box_order)
        query = Query(instructions, request.parts(frames, provider), SCHEMA)
        completion = self._client.complete(query)
        answers = {}
        for probe, ids in request.ids.items():
            try:
                answers[probe] = _answer(probe, [_row(completion.rows, id) for id in ids])
            except UnusableAnswer as error:
                answers[probe] = Answer(failure=completion.failure or str(error))
        return Reply(answers, Usage())


def _row(rows: list[Any], id: int) -> Row:
    """Rows that nobody asked for are never looked at."""
    mine = [row for row in rows if isinstance(row, dict) and str(row.get("id")) == str(id)]
    try:
        found = [Row.model_validate(row) for row in mine]
    except ValidationError as error:
        raise UnusableAnswer(row_problem(error)) from error
    if not found:
        raise UnusableAnswer("the reply leaves out a question")
    if len({_words(row.answer) for row in found}) > 1:
        raise UnusableAnswer("the reply answers a question twice, differently")
    return min(found, key=lambda row: row.confidence)


def _words(answer: str) -> str:
    return plain(answer.strip().rstrip("."))


def _answer(probe: Probe, rows: list[Row]) -> Answer:
    if probe.kind == "text":
        return Answer(text="" if _words(rows[0].answer) == CANNOT_TELL else rows[0].answer)
    if probe.kind == "one":
        return Answer(scores=_scores(rows[0], probe.options))
    each = [_scores(row, YES_NO) for row in rows]
    chances = {o: scores.get("yes", 0.5) for o, scores in zip(probe.options, each, strict=True)}
    return Answer(scores=chances if any(each) else {})


def _scores(row: Row, options: tuple[str, ...]) -> dict[str, float]:
    """The choice gets its confidence, and the other options share the rest."""
    said = _words(row.answer)
    choice = next((option for option in options if _words(option) == said), None)
    if choice is None and said != CANNOT_TELL:
        raise UnusableAnswer("an answer is none of its options")
    # Little confidence in "no" is no evidence for "yes".
    if choice is None or row.confidence < 1 / len(options):
        return {}
    chance = min(row.confidence, SUREST)
    rest = (1 - chance) / max(len(options) - 1, 1)
    return {option: chance if option == choice else rest for option in options}
