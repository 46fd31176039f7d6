"""A question to one session: the memory first, and the session's model for what it leaves open."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ..agents.common.question_probes import choice_probe, explanation_probe, query_probe, views_of
from ..backends.asker import Asker
from ..backends.hosted.vision import HostedVisionModel
from ..backends.protocols import Answer, Probe
from ..memory.answering import Answered, Asking, Recollection, Seconds, check_question
from ..memory.errors import ImpactCycleError, InputError
from ..memory.query.facts import Fact
from ..memory.query.matching import Matcher, spans_of
from ..memory.query.options import Shortlist
from ..memory.query.parser import Reading
from ..memory.query.typed import Query
from ..memory.query.written import read_written
from ..memory.state import Memory
from ..video.pictures import View

AskerSource = Callable[[], Asker | None]


def ask(
    memory: Memory,
    asker: AskerSource,
    question: str,
    options: Sequence[str] = (),
    between: Seconds | None = None,
) -> Recollection:
    check_question(question, options, between)
    inquiry = _Inquiry(Asking(memory, between), asker, question)
    found = inquiry.answer(list(dict.fromkeys(options)))
    return found.model_copy(update={"notes": (*inquiry.notes, *found.notes)})


@dataclass
class _Inquiry:
    asking: Asking
    asker: AskerSource
    question: str
    notes: list[str] = field(default_factory=list)

    def answer(self, options: list[str]) -> Recollection:
        reading = self.asking.read(self.question)
        if (
            self.question.strip()
            and not _explains(reading)
            and (reading.unplaced or not reading.query)
        ):
            reading = self._written_by_model() or reading
        answered = self.asking.answer(reading)
        if options:
            return self._choose(reading, answered, options)
        return self._explain(reading, answered) if _explains(reading) else answered.recollection

    def _consult(self, probe: Probe, hosted_only: bool = False) -> tuple[str, Answer] | None:
        """The model's name and answer. The memory's own answer outlives a model that fails."""
        try:
            asker = self.asker()
            if not asker or (hosted_only and not isinstance(asker.model, HostedVisionModel)):
                return None
            answer = asker.ask([probe], "Answering")[probe]
        except ImpactCycleError as error:
            self.notes.append(f"The model could not be asked: {error}")
            self.asker = lambda: None
            return None
        if answer.failure:
            self.notes.append(f"The model gave no answer: {answer.failure}")
        return asker.model.name, answer

    def _written_by_model(self) -> Reading | None:
        vocabulary = self.asking.vocabulary
        said = self._consult(query_probe(vocabulary, self.question), hosted_only=True)
        if not said or not said[1].text:
            return None
        try:
            reading = read_written(vocabulary, said[1].text)
        except InputError as error:
            self.notes.append(f"The query that {said[0]} wrote was refused: {error}")
            return None
        if reading.query:
            written = reading.query.model_dump_json(exclude_defaults=True)
            self.notes.append(f"{said[0]} wrote the query: {written}")
            reading.query = self.asking.narrowed(reading.query)
        return reading

    def _views(self, reading: Reading, facts: Sequence[Fact] = ()) -> tuple[View, ...]:
        """Where these facts hold, or else in the seconds that the question is about."""
        query = reading.query or self.asking.narrowed(Query(asks="timeline"))
        window = Matcher(self.asking.all, query).window
        return views_of(self.asking.memory.footage, spans_of(facts) or [window])

    def _told(self, facts: Sequence[Fact]) -> list[str]:
        return list(dict.fromkeys(map(self.asking.all.in_plain_words, facts)))

    def _explain(self, reading: Reading, answered: Answered) -> Recollection:
        facts = answered.finding.facts
        probe = explanation_probe(self._views(reading, facts), self.question, self._told(facts))
        if not (said := self._consult(probe)) or not said[1].text:
            return answered.recollection
        note = f"The answer is the model's ({said[0]}), from the cited claims and their frames."
        return self._marked("model", said[1].text, facts, note)

    def _choose(self, reading: Reading, answered: Answered, options: list[str]) -> Recollection:
        left = self.asking.shortlist(reading, answered.finding, options)
        best, own = left.options[0], answered.recollection
        unplaced = {"unplaced": own.unplaced}
        if own.unplaced and not (own.known and left.supported and len(left.options) == 1):
            self.notes.append(f"The choice takes no account of: {', '.join(own.unplaced)}.")
        if left.supported and len(left.options) == 1:
            facts = left.facts[best]
            if own.known:
                notes = [note for note in own.notes if not note.startswith("It rests on")]
                return self.asking.cited(best, True, facts, notes).model_copy(update=unplaced)
            note = "This is a guess: claims speak for it, but not for all that was asked."
            return self._marked("guess", best, facts, note).model_copy(update=unplaced)
        shown = answered.finding.facts if _explains(reading) else []
        chosen = self._model_choice(reading, options, left, shown)
        best = chosen[1] if chosen else best
        narrowed = f"{len(left.options)} of {len(options)} options"
        state = f"Claims speak for {narrowed}" if left.supported else "No claim settles it"
        if not left.supported and len(left.options) < len(options):
            state += f", and the memory favours {narrowed}"
        note = f"{state}. " + (
            f"The choice is the model's ({chosen[0]})." if chosen else "This is a guess."
        )
        found = self._marked(
            "model" if chosen else "guess", best, left.facts.get(best, shown), note
        )
        return found.model_copy(update=unplaced)

    def _model_choice(
        self, reading: Reading, options: list[str], left: Shortlist, facts: Sequence[Fact]
    ) -> tuple[str, str] | None:
        """It is asked about all options first, so that a correction of the memory costs no call."""
        ontology, views = self.asking.memory.ontology, self._views(reading, facts)
        for offered in dict.fromkeys([tuple(options), tuple(left.options)]):
            if len(offered) < 2:
                break
            probe = choice_probe(ontology, views, self.question, offered, self._told(facts))
            if not (said := self._consult(probe)):
                return None
            scores = {o: said[1].scores.get(o, 0) * left.prior(o, len(options)) for o in offered}
            first, second = sorted(offered, key=scores.__getitem__, reverse=True)[:2]
            if scores[first] > scores[second] and said[1].scores:
                return said[0], first
        return None

    def _marked(self, source: str, answer: str, facts: Sequence[Fact], note: str) -> Recollection:
        return self.asking.cited(answer, False, facts, [note]).model_copy(update={"source": source})


def _explains(reading: Reading) -> bool:
    return reading.query is not None and reading.query.asks == "explanation"
