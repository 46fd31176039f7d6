import numpy as np
import pytest

from impact_cycle.agents.learning.answers import surprises
from impact_cycle.agents.learning.gallery import Gallery, Witnesses
from impact_cycle.agents.learning.labels import Known
from impact_cycle.agents.learning.learnt import Learnt
from impact_cycle.agents.learning.lesson import Lesson
from impact_cycle.backends.embedding import unit


def test_leaving_a_witness_out_is_the_same_as_never_having_had_it():
    random = np.random.default_rng(0)
    vectors, classes = unit(random.normal(size=(9, 6))), np.array([1, 1, 1, 2, 2, 2, 2, 3, 1])
    weights = random.uniform(0.2, 1, 9).astype(np.float32)
    left_out = Gallery(Witnesses(vectors, classes, weights), 4).signals(vectors, np.arange(9))
    for at in range(9):
        rest = np.arange(9) != at
        without = Gallery(Witnesses(vectors[rest], classes[rest], weights[rest]), 4)
        expected = without.signals(vectors[[at]], np.array([-1]))[:, 0]
        assert left_out[:, at] == pytest.approx(expected, abs=1e-4)


def test_corrections_that_were_expected_teach_nothing():
    found = np.array([0, 1, 9], np.float32)
    assert surprises(1, found, np.zeros(3), expected=found) == pytest.approx([1, 1, 1])
    unexpected = surprises(1, found, np.zeros(3), expected=np.array([0.5, 9, 0.5]))
    assert unexpected[1:] == pytest.approx([3.7 / 11.7, 9.15 / 0.65])


def relation(number, geometry, look, state="open"):
    lesson = Lesson(geometry + look, {"geometry": geometry, "local_grounding": look}, 1.0)
    decider = "" if state == "open" else "human:ann"
    return Known("s", f"c{number}", "rel", "e1", "on", "on", state, decider, 0.5, lesson)


def test_answers_move_weight_to_the_source_that_was_right():
    waiting = [relation(0, geometry=1, look=-2), relation(1, geometry=-1, look=2)]
    assert list(Learnt(waiting).most_useful()) == [0, 1]
    answers = [relation(n, 1, -2, "accepted") for n in range(2, 12)]
    answers += [relation(n, -1, 2, "rejected") for n in range(12, 22)]
    learnt = Learnt([*waiting, *answers])
    assert list(learnt.most_useful()) == [1, 0]
    assert learnt.weights["rel"]["geometry"] > 1 > learnt.weights["rel"]["local_grounding"]
    assert not Learnt([*waiting, *answers[:9]]).informs
