"""An answer and the next questions in stores that learn from it, and the learning itself."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean, median

import numpy as np

from ...agents.learning.labels import Known
from ...agents.learning.learnt import Learnt
from ...agents.learning.lesson import Lesson
from ...backends.embedding import unit
from ...memory.questions import question_for
from ...workspace import Workspace
from .measuring import timed

ANSWERS, IN_HAND, DIMENSIONS = 40, 4, 384


def measure(workspace: Workspace) -> dict[str, float]:
    """Seconds of this process's processor time. Every third label is corrected."""
    first_read = timed(partial(workspace.teaching.learnt, fresh=True)).processor
    lend = partial(workspace.queue, IN_HAND, reviewer="benchmark")
    answers, queues, lent = [], [], [lend()]
    for turn in range(ANSWERS):
        id, claim = lent[-1].first[0]
        session = workspace.session(id)
        question = question_for(session.memory, session.memory.claims[claim])
        value = question.options[-1] if turn % 3 == 0 and question.options[2:] else "yes"
        answers.append(timed(partial(session.answer, question.id, value)).processor)
        queues.append(timed(lambda: lent.append(lend())).processor)
    return {
        "the first reading of the store": first_read,
        "an answer": median(answers),
        "the next questions": median(queues),
        "both, on average, with the learning behind": fmean(answers) + fmean(queues),
    }


def learning_from(tracks: int, labels: Sequence[str]) -> float:
    """Seconds for tracks that all differ, of which people have decided a tenth."""
    random, claims = np.random.default_rng(0), []
    vectors = unit(random.standard_normal((tracks, DIMENSIONS), np.float32))
    for at, label in enumerate(random.choice(labels, tracks).tolist()):
        state = ("accepted", "human:benchmark") if at % 10 == 0 else ("open", "")
        for kind, lesson in (
            ("exist", Lesson(2, {}, 1)),
            ("label", Lesson(2, {}, 1, shape=f"{at}")),
        ):
            names = f"{at // 20}", f"{kind}{at}", kind, f"e{at}", label, label
            claims.append(Known(*names, *state, 0.5, lesson, vectors[at]))
    return timed(partial(Learnt, claims)).processor
