import pytest

from impact_cycle import InputError, Session, Workspace
from tests.support.grid import label, to, verdicts

CARS = {"value": "car"}


def states(sessions):
    return [[(c.value, c.status, c.locked) for c in s.memory.claims.values()] for s in sessions]


def test_a_page_is_one_decision_a_claim_and_one_undo(either_store, streets, dataset):
    before, page = states(streets), dataset.grid()
    assert (page.group.value, len(page.claims), page.offered[0]) == ("car", 3, "bicycle")

    done = dataset.settle(verdicts(page, bicycle=to("Bicycle")), supervisor="Ada")
    assert (done.summary, done.made, done.left) == ("confirmed 2, corrected 1", 3, ())
    mended = label(streets[1], "bicycle")
    assert (mended.value, mended.locked) == ("bicycle", True)
    assert [(e.actor, e.operation) for e in streets[1].log(mended.id)][-1] == (
        "human:Ada",
        "rewrite",
    )
    assert streets[0].memory.claim_of("exist", "car").locked
    assert dataset.grid(CARS).group.value != "car"
    assert dataset.undoable("page", "Ada").id == done.id and not dataset.undoable("page", "Bo")

    assert dataset.undo(done.id, supervisor="Ada").left == ()
    assert states(streets) == before
    assert [c.key for c in dataset.grid(only=done.claims).claims] == list(done.claims)
    with pytest.raises(InputError, match="undone already"):
        dataset.undo(done.id)


def test_what_another_changed_meanwhile_is_said_and_stays(streets, dataset):
    page, odd = dataset.grid(CARS), label(streets[1], "bicycle").id
    streets[1].apply({"op": "rewrite", "claim": odd, "value": "bus"}, supervisor="Bo")
    done = dataset.settle(verdicts(page), supervisor="Ada")
    ((left,), made) = done.left, done.made
    assert (made, left.claim, label(streets[1], "bicycle").value) == (2, odd, "bus")
    assert left.why.startswith("Bo changed")

    car = label(streets[0], "car").id
    streets[0].apply({"op": "rewrite", "claim": car, "value": "truck"}, supervisor="Bo")
    undone = dataset.undo(done.id, supervisor="Ada")
    assert [(left.session, left.why[:10]) for left in undone.left] == [
        (streets[0].id, "Bo changed")
    ]
    assert label(streets[0], "car").value == "truck"
    assert not label(streets[1], "car").locked and label(streets[1], "bicycle").value == "bus"


def test_a_page_that_was_cut_short_can_be_undone(streets, dataset, monkeypatch):
    before, page, record = states(streets), dataset.grid(CARS), Session.record
    allowed = iter(range(3))

    def dying(*given, **named):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return record(*given, **named)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Session, "record", dying)
        dataset.settle(verdicts(page), supervisor="Ada")
    assert states(streets) != before
    anew = Workspace().dataset
    anew.undo(anew.undoable("page").id)
    assert states(streets) == before


def test_attributes_and_relations_have_pages_and_objects_can_be_removed(streets, dataset):
    blue = dataset.grid({"kind": "attr", "name": "color", "value": "blue"})
    assert [c.says for c in blue.claims] == ["the car car is blue"] * 2 and "red" in blue.offered
    rides = dataset.grid({"kind": "rel", "value": "ride"})
    assert len(dataset.grid(rides.group, without=[rides.claims[0].key]).claims) == 1
    assert len(dataset.settle(verdicts(rides, person={"op": "remove"})).left) == 2

    dataset.settle(verdicts(dataset.grid(CARS), car={"op": "remove"}))
    assert [e.id for e in streets[0].graph().entities] == ["person", "bicycle"]
    assert "attr" not in {figures.group.kind for figures in dataset.grid().groups}


def test_a_bad_page_is_refused_whole(streets, dataset):
    before, sound = states(streets), verdicts(dataset.grid())
    for bad, cause in [
        ([], "nothing to settle"),
        ([*sound, sound[0]], "given twice"),
        ([*sound[1:], sound[0] | {"op": "rewrite"}], "give a value"),
    ]:
        with pytest.raises(InputError, match=cause):
            dataset.settle(bad)
    assert states(streets) == before


def test_a_confusion_that_people_found_comes_first_and_is_suggested(start):
    boxes = [[{"frame": 0, "box": [3 * at, 10, 3 * at + 20, 40]}] for at in range(70)]
    entities = [
        {"id": f"e{at}", "label": "car" if at < 30 else "dog", "boxes": own}
        for at, own in enumerate(boxes)
    ]
    start({"entities": entities}, backend="none", ontology="coco", method={"check_tracks": False})
    dataset = Workspace().dataset
    first = dataset.grid()
    assert (first.group.value, len(first.claims), first.suggested) == ("dog", 24, {})
    dataset.settle([verdict | to("truck") for verdict in verdicts(dataset.grid(CARS))[:12]])
    page = dataset.grid()
    assert (page.group.value, page.offered[0]) == ("car", "truck")
    assert list(page.suggested.values()) == ["truck"] * 18
