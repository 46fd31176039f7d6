"""Identity and the ends of relations, in scenes that are longer than a window."""

import pytest

from impact_cycle.backends.protocols import Answer
from tests.support.scripted import DETR, draw, write_video

RATE = 10
BICYCLE, CAR = (130, 100, 190, 160), (10, 100, 90, 160)


def film(path, seconds, scene):
    return write_video(path, (draw(scene(n / RATE)) for n in range(seconds * RATE)), RATE)


def rider(x):
    return round(x), 40, round(x) + 40, 104


def rides(session):
    return [
        (r.start / RATE, r.end / RATE) for r in session.graph().relations if r.predicate == "ride"
    ]


@pytest.mark.parametrize("window", [5.0, 30.0])
def test_a_relation_lasts_from_the_meeting_to_the_parting(world, start, tmp_path, window):
    """They touch once the person is at 100, in second 4, and until 180, in second 16."""

    def scene(time):
        x = 20 + 20 * min(time, 6) + 20 * max(time - 14, 0)
        return {"bicycle": BICYCLE, "person": rider(x)}

    session = start(video=film(tmp_path / "ride.mp4", 20, scene), method={"window_seconds": window})
    assert rides(session) == [pytest.approx((4.7, 15.3), abs=0.8)]
    assert len(session.memory.entities) == 2


def test_the_model_finds_an_end_that_the_boxes_do_not_show(world, start, tmp_path):
    def scene(time):
        x = round(20 + 20 * time)
        return {"bicycle": (x, 100, x + 60, 160), "person": rider(x + 10)}

    def pushes_from_second_six(probe):
        if "riding" in probe.options and probe.views[0].frame >= 6.3 * RATE:
            return Answer(scores=dict.fromkeys(probe.options, 0.02))
        return None

    world.model.before_call = pushes_from_second_six
    video = film(tmp_path / "push.mp4", 10, scene)
    assert rides(start(video=video)) == [pytest.approx((0, 6.3), abs=0.5)]
    assert rides(start(video=video, method={"timing_probes": 0}))[0][1] > 7


def test_what_stays_or_returns_is_one_entity_and_each_visit_a_relation(world, start, tmp_path):
    def scene(time):
        visit = {"bicycle": BICYCLE, "person": rider(140)}
        return {"car": CAR} | (visit if 5 <= time < 15 or 45 <= time < 55 else {})

    session = start(video=film(tmp_path / "visits.mp4", 60, scene), method={"window_seconds": 10})
    assert sorted(e.label for e in session.graph().entities) == ["bicycle", "car", "person"]
    assert rides(session) == [pytest.approx((5, 15), abs=0.3), pytest.approx((45, 55), abs=0.3)]


def test_a_keyframe_that_the_detector_misses_does_not_end_a_relation(world, start):
    calls, detect = iter(range(3)), world.detector.detect

    def blinking(picture, labels):
        found, usage = detect(picture, labels)
        return [] if next(calls) == 1 else found, usage

    world.detector.detect = blinking
    relations = start().graph().relations
    assert [(r.start, r.end) for r in relations if r.predicate == "ride"] == [(0, 49)]


@pytest.mark.parametrize("window", [5.0, 30.0])
def test_a_doubtful_first_glimpse_does_not_condemn_an_entity(world, start, tmp_path, window):
    """The detector doubts the car while it is at the edge, where its box is also the largest."""
    detect = world.detector.detect

    def doubting(picture, labels):
        found, usage = detect(picture, labels)
        return [d.model_copy(update={"score": 0.54}) if d.box[0] < 15 else d for d in found], usage

    def scene(time):
        return {"car": CAR if time < 8 else (30, 105, 100, 160)}

    world.detector.profile, world.detector.detect = DETR, doubting
    session = start(video=film(tmp_path / "car.mp4", 16, scene), method={"window_seconds": window})
    (car,) = session.graph().entities
    existence = session.memory.claim_of("exist", car.id)
    assert (car.score, existence.prior, len(car.attributes)) == (0.95, 0.95, 1)
    heard = session.memory.evidence_for(existence.id)
    assert [item.support for item in heard if item.source == "detector"] == [0.95]
