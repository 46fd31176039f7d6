"""What two tracks show, in scenes drawn by hand. A person is 40 by 120 pixels."""

import numpy as np
import pytest

from impact_cycle.agents.construction.episodes import best, from_tracks, near_pairs
from impact_cycle.agents.evidence.pairs.stage import Stage
from impact_cycle.memory.footage import Segment
from impact_cycle.memory.ontology import Ontology
from impact_cycle.memory.sampling import Sampling
from tests.support.memories import OPEN

RATE, FRAMES = 25, 150
FOOTAGE = OPEN.footage.model_copy(
    update={
        "width": 1000,
        "height": 400,
        "frames": FRAMES,
        "clock": ((0, 0.0), (FRAMES - 1, (FRAMES - 1) / RATE)),
        "segments": (Segment(start=0, end=FRAMES - 1, shot=0, dynamic=True),),
        "sampling": Sampling(),
    }
)
PERSON, SMALL = (40, 120), (14, 14)


def moving(size, *stops):
    """Each stop is seconds, x and y of the centre."""
    frames = np.arange(FRAMES)
    seconds, *place = np.array(stops).T
    centres = np.column_stack([np.interp(frames / RATE, seconds, side) for side in place])
    return np.column_stack([frames, centres - np.divide(size, 2), centres + np.divide(size, 2)])


def episodes(ontology="vidor", pan=0.0, footage=FOOTAGE, **tracks):
    def camera(first, last):
        return np.ones(FRAMES, complex), np.full(FRAMES, pan, complex)

    stage = Stage(footage, 0, FRAMES - 1, camera)
    for label, rows in tracks.items():
        stage.add(label, label, rows + pan * rows[:, :1] * (0, 1, 0, 1, 0))
    known = Ontology.built_in(ontology) if isinstance(ontology, str) else ontology
    return [episode for pair in near_pairs(stage) for episode in from_tracks(pair, known)]


def seen(*arguments, **tracks):
    """By statement, its seconds."""
    return {
        f"{e.pair.subject.id} {e.predicate} {e.pair.object.id}": (e.start / RATE, e.end / RATE)
        for e in episodes(*arguments, **tracks)
    }


def about(start, end):
    return pytest.approx((start, end), abs=0.45)


WALKS_BY = moving(PERSON, (0, 100, 200), (6, 400, 200))


@pytest.mark.parametrize("pan", [0.0, 3.0])
def test_a_thing_that_someone_passes_is_not_held_and_one_that_goes_along_is(pan):
    passed = seen(pan=pan, adult=WALKS_BY, cup=moving(SMALL, (0, 250, 190)))
    assert "adult hold cup" not in passed
    taken = seen(pan=pan, adult=WALKS_BY, cup=moving(SMALL, (2, 200, 190), (6, 400, 190)))
    assert taken["adult hold cup"] == taken["adult carry cup"] == about(1.8, 6)
    assert taken["adult grab cup"] == about(1.5, 2.1)


def test_a_ball_goes_from_one_hand_to_another():
    found = seen(
        adult=moving(PERSON, (0, 100, 200)),
        child=moving((30, 80), (0, 300, 220)),
        ball=moving(SMALL, (2, 110, 190), (3, 295, 210)),
    )
    assert found["adult hold ball"] == about(0, 2)
    assert found["adult throw ball"] == about(1.7, 2.3)
    assert found["ball towards child"] == about(2, 3)
    assert found["child hold ball"] == about(3, 6)
    assert "adult release ball" not in found


def test_a_ball_at_the_feet_is_kicked_and_not_held():
    found = seen(
        adult=moving(PERSON, (0, 100, 200)), ball=moving(SMALL, (3, 115, 253), (4, 400, 253))
    )
    assert found["adult kick ball"] == about(2.7, 3.3)
    assert "adult hold ball" not in found


def test_a_rider_gets_on_and_is_said_to_ride_only_once():
    rider = moving(PERSON, (0, 20, 200), (2, 200, 180), (3, 200, 180), (6, 500, 180))
    bicycle = moving((100, 70), (3, 200, 225), (6, 500, 225))
    found = seen(adult=rider, bicycle=bicycle)
    assert found["adult ride bicycle"] == found["adult above bicycle"] == about(1.6, 6)
    assert found["adult lean_on bicycle"] == about(1.6, 2.7)
    assert "adult get_on bicycle" in found and "bicycle beneath adult" not in found
    assert "adult on bicycle" not in seen("pvsg", adult=rider, bicycle=bicycle)


def test_what_stands_higher_in_the_picture_is_behind():
    person = moving(PERSON, (0, 100, 200))
    assert seen(adult=person, car=moving((150, 60), (0, 120, 170))).keys() == {"car behind adult"}
    assert seen(adult=person, dog=moving((50, 40), (0, 150, 240))).keys() == {"dog next_to adult"}


def test_a_users_own_words_and_labels_are_used():
    own = Ontology(labels=("worker", "wrench"), predicates=("is held by", "holds"))
    found = seen(own, worker=WALKS_BY, wrench=moving(SMALL, (0, 100, 190), (6, 400, 190)))
    assert found == {"wrench is held by worker": about(0, 6)}


def test_nothing_goes_on_across_a_cut():
    shots = (
        Segment(start=0, end=74, shot=0, dynamic=True),
        Segment(start=75, end=149, shot=1, dynamic=True),
    )
    footage = FOOTAGE.model_copy(update={"segments": shots})
    found = episodes(
        footage=footage, adult=WALKS_BY, cup=moving(SMALL, (0, 100, 190), (6, 400, 190))
    )
    assert [(e.start, e.end) for e in found if e.predicate == "hold"] == [(0, 74), (75, 149)]


def test_what_someone_does_is_kept_before_where_things_are():
    cup, car = moving(SMALL, (0, 100, 190), (6, 400, 190)), moving((150, 60), (0, 250, 170))
    found = episodes(adult=WALKS_BY, cup=cup, car=car)
    assert [e.predicate for e in best(found, {}, 2)] == ["hold", "carry"]


def test_a_second_on_a_bicycle_is_a_ride_only_if_no_more_is_seen():
    bicycle = moving((70, 70), (0, 250, 235))
    passing = moving(PERSON, (0, 100, 200), (6, 520, 200))
    assert "adult ride bicycle" not in seen(adult=passing, bicycle=bicycle)
    rider = moving(PERSON, (0, 250, 200))
    assert seen(adult=rider, bicycle=bicycle[:RATE])["adult ride bicycle"] == about(0, 1)
