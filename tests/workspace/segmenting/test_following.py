"""One box or click becomes a track."""

from threading import Event

import pytest

from impact_cycle import ConflictError, InputError, edits
from impact_cycle.backends.local import runtime
from impact_cycle.memory.geometry import iou
from tests.support.scripted import FRAMES, draw, street, street_graph, write_video

NOTHING = {"entities": []}
OFF = [250, 10, 300, 60]


def drifted(frames):
    graph = street_graph()
    for seen in graph["entities"][0]["boxes"]:
        seen["box"] = OFF if seen["frame"] in frames else seen["box"]
    return graph


def wrong_frames(session, entity, truth=lambda frame: street(frame)["person"], frames=FRAMES):
    track = session.memory.entities[entity]
    pairs = ((frame, track.box_at(frame), truth(frame)) for frame in range(frames))
    return [f for f, a, b in pairs if (iou(a, b) < 0.8 if a and b else a != b)]


def whys(followed):
    return [(ending.why, ending.frame) for ending in followed.endings]


@pytest.mark.parametrize("pointing", [{"box": street(21)["person"]}, {"inside": [(90, 60)]}])
def test_a_new_object_is_followed_both_ways_in_one_edit(unwatched, segmenter, pointing):
    session = unwatched(NOTHING)
    followed = session.follow(label="Person", frame=21, supervisor="Ada", **pointing)
    assert wrong_frames(session, followed.entity) == []
    assert (followed.boxes, whys(followed)) == (FRAMES, [("limit", 0), ("limit", 49)])
    assert segmenter.looks < FRAMES / 3
    step = session.undoable()
    assert (step.actor, step.model) == ("Ada", "scripted segmenter")
    assert step.summary == "followed e1 over frames 0 to 49"
    assert [entity.label for entity in session.graph().entities] == ["person"]
    session.apply(edits.Undo())
    assert session.graph().entities == ()


def test_it_sees_jumps_bears_a_short_absence_and_says_where_it_lost_the_object(
    unwatched, segmenter, tmp_path
):
    def place(frame):
        x = 20 if frame < 6 else 200
        return None if 13 <= frame < 22 or 30 <= frame < 70 else (x, 40, x + 40, 104)

    scenes = (
        {"car": street(0)["car"]} | ({"person": b} if (b := place(f)) else {}) for f in range(75)
    )
    session = unwatched(NOTHING, video=write_video(tmp_path / "jump.mp4", map(draw, scenes)))
    followed = session.follow(label="person", frame=0, box=place(0))
    assert wrong_frames(session, "e1", place, frames=75) == [70, 71, 72, 73, 74]
    assert followed.text == (
        "Gave e1 21 boxes. Forwards, it lost the object beyond frame 29, and did not see it on 9 "
        "frame(s) before."
    )


def test_a_correction_carries_on_up_to_the_boxes_that_a_person_set(unwatched, segmenter):
    session = unwatched(drifted(range(FRAMES)))
    session.apply(edits.SetBox(entity="person", frame=5, box=street(5)["person"]))
    session.apply(edits.SetBoxes(entity="car", boxes=[{"frame": 40, "box": street(40)["person"]}]))
    session.apply(edits.Swap(entity="car", other="person", frame=38))
    followed = session.follow("person", frame=20, box=street(20)["person"])
    assert whys(followed) == [("person", 6), ("person", 39)]
    assert wrong_frames(session, "person") == [*range(5), *range(41, FRAMES)]
    assert [box[0] for box in segmenter.examples] == [40, 70]
    assert whys(session.follow("person", frame=22, end=22)) == [("person", 21)]


def test_a_correction_ends_where_the_track_is_right_again(unwatched, segmenter):
    session = unwatched(drifted(range(2, 11)))
    followed = session.follow("person", frame=6, box=street(6)["person"])
    assert whys(followed) == [("limit", 0), ("agrees", 11)]
    assert wrong_frames(session, "person") == []


@pytest.mark.parametrize("way", [{"end": 20}, {"start": 20}], ids=["backwards", "forwards"])
def test_a_correction_that_leads_to_another_object_leaves_the_track_beyond(
    unwatched, segmenter, way
):
    session = unwatched(street_graph())
    session.apply(edits.SetBox(entity="person", frame=2, box=street(2)["person"]))
    followed = session.follow("person", frame=20, box=street(20)["bicycle"], **way)
    assert whys(followed) == [("strayed", 20)]
    assert wrong_frames(session, "person") == [20]


def test_a_track_that_went_over_to_a_neighbour_is_taken_back(unwatched, segmenter):
    graph = street_graph()
    for seen in graph["entities"][0]["boxes"][20:]:
        seen["box"] = street(seen["frame"])["bicycle"]
    session = unwatched(graph)
    session.apply(edits.SetBox(entity="person", frame=2, box=street(2)["person"]))
    session.follow("person", frame=30, box=street(30)["person"])
    assert wrong_frames(session, "person") == []


def test_a_track_is_extended_from_its_ends(unwatched, segmenter):
    session = unwatched(street_graph())
    session.apply(edits.Trim(entity="person", start=20, end=30))
    assert session.follow("person", start=10).boxes == 29
    assert wrong_frames(session, "person") == [*range(10)]
    assert session.follow("car").revision is None


def test_what_was_found_before_a_stop_is_kept(unwatched, segmenter):
    session, stop, told = unwatched(NOTHING), Event(), []
    segmenter.meanwhile = lambda: segmenter.looks == 3 and stop.set()
    followed = session.follow(
        label="person", frame=8, inside=[(60, 60)], stop=stop, progress=lambda *a: told.append(a)
    )
    assert whys(followed) == [("stopped", 8), ("stopped", 16)]
    assert session.memory.entities["e1"].extent == (8, 16)
    assert ("following person", 8, 49) in told


@pytest.mark.parametrize(
    ("edit", "outcome"),
    [
        (edits.SetBox(entity="person", frame=30, box=(1, 1, 30, 30)), ("edited", 29)),
        (edits.Split(entity="person", frame=35), ("edited", 34)),
        (edits.RemoveBox(entity="car", frame=30), ("limit", 49)),
        (edits.RemoveBox(entity="person", frame=20), "frame 20 was changed meanwhile"),
        (edits.Merge(entity="person", into="car"), "merged or taken back meanwhile"),
    ],
)
def test_an_edit_that_is_made_meanwhile_stands(unwatched, segmenter, edit, outcome):
    session = unwatched(drifted(range(FRAMES)))
    segmenter.meanwhile = lambda: segmenter.looks == 2 and session.apply(edit)
    if isinstance(outcome, str):
        with pytest.raises(ConflictError, match=outcome):
            session.follow("person", frame=20, box=street(20)["person"])
    else:
        assert whys(session.follow("person", frame=20, box=street(20)["person"]))[1] == outcome
        assert wrong_frames(session, "person") == [*range(outcome[1] + 1, FRAMES)]


def test_a_bad_request_is_refused_before_any_following(unwatched, segmenter):
    session, box = unwatched(street_graph()), street(0)["car"]
    for request, cause in [
        ({"frame": 0, "box": box}, "or else a label"),
        ({"label": "carr", "frame": 0, "box": box}, "'carr'"),
        ({"label": "car", "box": box}, "give the frame"),
        ({"label": "car", "frame": 0}, "give a box, or a point"),
        ({"entity": "e9"}, "no entity 'e9'"),
        ({"entity": "car", "frame": 50}, "past the last"),
        ({"entity": "car", "frame": -1}, "the first is 0"),
        ({"entity": "car", "frame": 3, "start": 5}, "not among frames 5 to 49"),
        ({"entity": "car", "frame": 0, "box": (230, 100, 80, 60)}, "width, height"),
        ({"entity": "car", "frame": 0, "box": (0, 0, 9, float("nan"))}, "finite"),
        ({"entity": "car", "frame": 0, "inside": (3, 4)}, "a list of x, y"),
        ({"entity": "car", "frame": 0, "inside": [(320, 4)]}, "outside the 320x180 picture"),
        ({"entity": "car", "frame": 0, "inside": [(300, 4)]}, "finds no object there"),
    ]:
        with pytest.raises(InputError, match=cause):
            session.follow(**request)
    assert segmenter.looks == 1
    assert session.undoable() is None


def test_a_missing_extra_is_named(unwatched, monkeypatch):
    monkeypatch.setattr(runtime, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"making masks need torch.*`local` extra.*checkout\)$"):
        unwatched(street_graph()).follow("car", frame=0)
