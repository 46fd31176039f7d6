"""From raw video to a box on every frame."""

import numpy as np
import pytest

from impact_cycle import Session, Settings
from impact_cycle.backends.protocols import Detection
from impact_cycle.contracts.authority import VERIFIERS
from impact_cycle.memory.geometry import iou
from impact_cycle.workspace.estimate import detecting_cost
from tests.support.scripted import FRAMES, GlancingDetector, draw, street, write_video

BARE = {"described_per_keyframe": 0, "pairs_per_keyframe": 0, "verifiers": ["global_audit"]}


@pytest.fixture
def build(world, start):
    world.detector = GlancingDetector()
    return lambda method=(), **more: start(method=BARE | dict(method), **more)


def tracks(session):
    entities = session.graph().entities
    assert len({entity.label for entity in entities}) == len(entities)
    return {entity.label: entity.boxes for entity in entities}


def assert_is_the_street(session):
    found = tracks(session)
    assert found.keys() == street(0).keys()
    for label, boxes in found.items():
        assert [seen.frame for seen in boxes] == list(range(FRAMES))
        assert min(iou(seen.box, street(seen.frame)[label]) for seen in boxes) > 0.75


@pytest.mark.parametrize("window", [0.7, 30])
def test_every_frame_gets_its_box_from_five_looks_a_second(world, build, window):
    session = build({"window_seconds": window})
    assert_is_the_street(session)
    assert session.status().coverage
    # The verifiers and the checks of boxes read the same looks, and the dry run knows them.
    told = detecting_cost(Settings(), session.memory.footage).local_calls
    assert (world.detector.glances, world.detector.full_looks, told) == (10, 0, 10)


def test_a_detector_with_no_quick_look_is_asked_once_a_second(start, world):
    session = start(method=BARE)
    assert_is_the_street(session)
    told = detecting_cost(Settings(), session.memory.footage, world).local_calls
    assert session.status().usage["memory_constructor"].calls == told == 3


def test_a_track_goes_through_misses_doubt_and_other_names_but_a_slip_makes_none(world, build):
    def spoilt(number, found):
        bicycle, others = (
            [d for d in found if d.label == "bicycle"],
            [d for d in found if d.label != "bicycle"],
        )
        change = {2: {"score": 0.35}, 3: {"label": "skateboard", "score": 0.6}}.get(number, {})
        slip = [Detection(label="dog", score=0.99, box=(150, 5, 200, 40))] * (number == 4)
        return (
            others + slip + [d.model_copy(update=change) for d in bicycle if number not in (5, 6)]
        )

    world.detector.spoil = spoilt
    assert_is_the_street(build())


def test_nothing_is_filled_across_a_cut_and_what_returns_keeps_its_id(build, tmp_path):
    def picture(frame):
        if 20 <= frame < 32:
            return draw({"car": street(0)["car"]}, ground=20)
        return draw({"person": street(frame)["person"]})

    found = tracks(build(video=write_video(tmp_path / "cuts.mp4", map(picture, range(FRAMES)))))
    assert [seen.frame for seen in found["person"]] == [*range(20), *range(32, FRAMES)]
    assert [seen.frame for seen in found["car"]] == list(range(20, 32))


def test_a_still_scene_is_hardly_looked_at(world, build, tmp_path):
    video = write_video(tmp_path / "still.mp4", [draw({"car": street(0)["car"]})] * 180, rate=2)
    (boxes,) = tracks(build(video=video)).values()
    assert len(boxes) == 180 and np.ptp([seen.box for seen in boxes], axis=0).max() < 1
    assert world.detector.glances <= 5


def test_the_papers_preset_keeps_to_its_keyframes(world, street_video):
    world.detector = GlancingDetector()
    session = Session.create(street_video, settings=Settings(preset="paper", method=BARE))
    session.run()
    keyframes = list(session.memory.footage.keyframes)
    assert [[seen.frame for seen in boxes] for boxes in tracks(session).values()] == [keyframes] * 3
    assert world.detector.glances == 0


@pytest.mark.parametrize("second_name", [False, True])
def test_the_model_looks_at_a_watched_track_only_if_the_detector_names_it_twice(
    world, build, second_name
):
    def named(number, found):
        car = next(d for d in found if d.label == "car")
        rival = car.model_copy(update={"label": "truck", "score": 0.85})
        return [d.model_copy(update={"score": 0.985}) for d in found] + [rival] * second_name

    world.detector.spoil = named
    memory = build({"verifiers": VERIFIERS, "rounds": 1}).memory
    looks = {
        (memory.label_of(claim.about), item.role)
        for claim in memory.claims.values()
        for item in memory.evidence_for(claim.id)
        if claim.type in ("exist", "label") and item.source == "model"
    }
    assert looks == ({("car", "local_grounding")} if second_name else set())
