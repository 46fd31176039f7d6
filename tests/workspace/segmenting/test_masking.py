"""Masks on request, and their correction."""

from threading import Event

import pytest

from impact_cycle import InputError, Session, edits
from tests.support.scripted import street, street_graph


def masks_of(session):
    entities = Session(session.id).graph().entities
    return {(e.id, seen.frame): seen.mask for e in entities for seen in e.boxes if seen.mask}


def test_masks_are_made_once_in_one_edit_and_decide_nothing(unwatched, segmenter):
    session = unwatched(street_graph())
    claims = session.graph().claims
    assert session.add_masks("car", start=3, end=4).text == "Made 2 masks."
    assert session.add_masks(end=8, step=4).text == "Made 8 masks. 1 box(es) had a mask already."
    masks = masks_of(session)
    assert len(masks) == segmenter.looks == 10
    assert masks["person", 8].fits(street(8)["person"])
    assert session.graph().claims == claims
    assert session.undoable().summary == "set 8 masks of 3 objects"
    session.apply(edits.Undo())
    assert masks_of(session).keys() == {("car", 3), ("car", 4)}
    with pytest.raises(InputError, match="from 1 to 3 whose number is a multiple of 4"):
        session.add_masks(start=1, end=3, step=4)


def test_what_got_no_mask_is_told(unwatched, segmenter):
    session, stop = unwatched(street_graph()), Event()
    session.apply(edits.SetBox(entity="car", frame=0, box=(250, 0, 300, 30)))
    later = {3: lambda: session.apply(edits.RemoveBox(entity="car", frame=1)), 4: stop.set}
    segmenter.meanwhile = lambda: later.get(segmenter.looks, bool)()
    made = session.add_masks("car", stop=stop)
    assert (made.nothing_found, made.edited_meanwhile, made.not_reached) == (1, 1, 46)
    assert masks_of(session).keys() == {("car", 2), ("car", 3)}


def test_clicks_correct_a_mask_and_its_box_which_is_then_a_persons(unwatched, segmenter):
    session = unwatched(street_graph())
    session.correct_mask("person", 9, inside=[(60, 130)])
    assert session.memory.entities["person"].box_at(9) == pytest.approx((38, 40, 98, 160), abs=1)
    assert session.undoable().summary == "corrected the mask of person on frame 9"
    shown = session.outline("person", 9, outside=[(60, 130)])
    session.correct_mask("person", 9, outside=[(60, 130)])
    assert masks_of(session) == {("person", 9): shown.mask}
    assert session.memory.entities["person"].box_at(9) == pytest.approx(street(9)["person"], abs=1)
    assert session.follow("person", frame=12, end=12).endings[0].why == "person"
