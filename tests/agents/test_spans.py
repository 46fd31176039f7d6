"""Relations of the user's tracks: those that are added, their spans, and what edits do to them."""

import pytest

from impact_cycle import edits
from impact_cycle.memory.errors import ConflictError
from tests.support.scripted import draw, street_graph, write_video

FRAMES = 150
LEFT, RIGHT = (20, 30, 70, 170), (230, 30, 280, 170)


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    path = tmp_path_factory.mktemp("media") / "room.mp4"
    return write_video(path, [draw({})] * FRAMES)


def cup(frame):
    """On a shelf, but in the left person's hand on frames 40 to 89."""
    x = 35 + frame % 10 if 40 <= frame < 90 else 120
    return x, 80, x + 14, 98


def track(key, label, place, frames=range(FRAMES)):
    return {"id": key, "label": label, "boxes": [{"frame": f, "box": place(f)} for f in frames]}


def graph(*relations, step=1):
    frames, fields = range(0, FRAMES, step), ("subject", "predicate", "object", "start", "end")
    return {
        "entities": [
            track("ann", "person", lambda _: LEFT, frames),
            track("bob", "person", lambda _: RIGHT, frames),
            track("cup", "cup", cup, frames),
        ],
        "relations": [
            {"id": f"r{number}", **dict(zip(fields, relation, strict=True))}
            for number, relation in enumerate(relations, 1)
        ],
    }


@pytest.fixture
def given(start, room):
    return lambda graph, **settings: start(graph, video=room, backend="none", **settings)


def told(session, *predicates):
    return [
        (r.subject, r.predicate, r.object, r.start, r.end)
        for r in session.graph().relations
        if r.predicate in predicates
    ]


def spans_asked(session):
    return [question for question in session.questions() if question.kind == "span"]


@pytest.mark.parametrize("step", [1, 10])
def test_extend_adds_relations_and_changes_no_box(given, step):
    plain, extended = given(graph(step=step)), given(graph(step=step), extend=True)
    assert plain.graph().relations == ()
    assert extended.graph().entities == plain.graph().entities
    ((*said, start, end),) = told(extended, "hold")
    assert said == ["ann", "hold", "cup"]
    assert (start, end) == pytest.approx((40, 89), abs=step)
    assert not spans_asked(extended)


def test_extend_goes_on_across_windows_and_says_nothing_twice(given):
    assert told(given(graph(), extend=True, method={"window_seconds": 2}), "hold") == [
        ("ann", "hold", "cup", 40, 89)
    ]
    own = given(graph(("cup", "held by", "ann", 45, 60)), extend=True)
    assert told(own, "hold", "held by") == [("cup", "held by", "ann", 45, 60)]


@pytest.mark.parametrize("fact", [("ann", "holding", "cup"), ("cup", "held by", "ann")])
def test_a_moved_span_is_asked_about_and_mended_by_a_no(given, fact):
    session = given(graph((*fact, 70, 119)))
    (question,) = spans_asked(session)
    assert (question.start, question.end, question.options) == (70, 119, ("yes", "no"))
    assert [seen.entity for seen in question.sightings] == [fact[0], fact[2]]
    session.answer(question.id, "no")
    assert told(session, fact[1]) == [(*fact, 40, 89)]
    assert not session.memory.claim_of("rel", "r1").locked
    session.apply(edits.Undo())
    session.answer(question.id, "yes")
    assert told(session, fact[1]) == [(*fact, 70, 119)]
    assert session.memory.claim_of("rel", "r1").locked
    assert not spans_asked(session)


def test_a_span_that_a_person_sets_is_not_doubted(given):
    session = given(graph(("ann", "hold", "cup", 70, 119)))
    (question,) = spans_asked(session)
    session.apply(edits.SetSpan(relation="r1", start=0, end=30))
    assert not spans_asked(session)
    with pytest.raises(ConflictError):
        session.answer(question.id, "no")


def test_a_relation_is_timed_anew_when_its_boxes_change(given):
    session = given(graph(("ann", "hold", "cup", 40, 89)))
    assert not spans_asked(session)
    session.apply(edits.Accept(claim=session.memory.claim_of("rel", "r1").id))
    shelved = [{"frame": frame, "box": cup(0)} for frame in range(60, 90)]
    session.apply(edits.SetBoxes(entity="cup", boxes=shelved))
    session.answer(spans_asked(session)[0].id, "no")
    assert told(session, "hold") == [("ann", "hold", "cup", 40, 59)]


def test_a_relation_goes_with_the_boxes_in_a_swap(given):
    session = given(graph(("ann", "hold", "cup", 40, 89)), method={"check_tracks": False})
    session.apply(edits.Swap(entity="ann", other="bob", frame=60))
    assert told(session, "hold") == [("ann", "hold", "cup", 40, 59), ("bob", "hold", "cup", 60, 89)]


def test_a_cue_that_is_found_nowhere_does_not_shorten_a_span(start):
    graph = street_graph(person="table", bicycle="bench")
    graph["relations"] = [graph["relations"][0] | {"predicate": "throw"}]
    assert "span" not in {question.kind for question in start(graph, backend="none").questions()}
