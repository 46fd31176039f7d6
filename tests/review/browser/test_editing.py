"""Every frame can be seen and edited, and every edit builds on the one before it."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from impact_cycle import edits
from tests.support.scripted import street, street_graph, write_video

pytestmark = pytest.mark.slow

NUMBER_SHOWN = """async () => {
  const image = document.querySelector("#canvas image");
  await image.decode();
  const canvas = new OffscreenCanvas(320, 180).getContext("2d");
  canvas.drawImage(image, 0, 0, 320, 180);
  const bit = (at) => (canvas.getImageData(20 + 40 * at, 90, 1, 1).data[0] > 128) << at;
  return [0, 1, 2, 3, 4, 5, 6, 7].reduce((sum, at) => sum + bit(at), 0);
}"""
OVERLAPS = """() => {
  const boxes = [...document.querySelectorAll(".graph .node rect, .graph .edge text")]
    .map((element) => [element.parentNode.dataset.id, element.getBoundingClientRect()]);
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1;
  return boxes.flatMap(([one, a], at) =>
    boxes.slice(at + 1).filter(([, b]) => meet(a, b)).map(([other]) => [one, other]));
}"""


def box_of(session, entity, frame):
    return pytest.approx(session.memory.entities[entity].box_at(frame), abs=1)


def test_any_frame_is_shown_exactly_also_after_the_video_has_moved(visit, start, tmp_path):
    def bars(number):
        bits = np.array([255 * (number >> at & 1) for at in range(8)], np.uint8)
        return np.tile(bits.repeat(40)[None, :, None], (180, 1, 3))

    video = write_video(tmp_path / "bars.mp4", map(bars, range(60)))
    session = start(street_graph(), video=video, backend="none")
    video.rename(tmp_path / "elsewhere.mp4")
    tab = visit(session, "memory?frame=0")
    for keys, frame in (
        (["ArrowRight"], 1),
        (["g", "4", "3", "Enter"], 43),
        (["ArrowLeft"], 42),
        (["ArrowRight"] * 30, 59),
    ):
        tab.press(*keys)
        tab.shows_frame(frame)
        assert tab.page.evaluate(NUMBER_SHOWN) == frame


def test_boxes_are_never_drawn_over_another_frame(visit, session):
    tab = visit(session, "memory?frame=2")
    tab.select("bicycle")
    with tab.slow("**/frames/*"):
        tab.choose("g", "33")
        expect(tab(".veil")).to_contain_text("Loading frame 33")
        expect(tab(".handle")).to_have_count(0)
        expect(tab("#canvas image")).to_have_attribute("data-frame", "2")
        expect(tab(".selected .outline")).to_have_attribute("x", str(street(2)["bicycle"][0]))
    tab.shows_frame(33)
    expect(tab(".selected .outline")).to_have_attribute("x", str(street(33)["bicycle"][0]))


def test_a_box_can_be_clicked_during_play(visit, start, tmp_path):
    video = write_video(tmp_path / "long.mp4", [np.zeros((180, 320, 3), np.uint8)] * 600, rate=2)
    boxes = [{"frame": frame, "box": [100, 50, 200, 150]} for frame in range(600)]
    session = start(
        {"entities": [{"id": "a", "label": "dog", "boxes": boxes}]}, video, backend="none"
    )
    tab = visit(session, "memory?frame=0")
    tab.press("Space")
    expect(tab("#position")).not_to_contain_text("frame 0")
    tab('.mark[data-entity="a"] .outline').click(delay=700)
    expect(tab("#statement")).to_contain_text("dog a")
    expect(tab(".handle")).to_have_count(8)


def test_quick_edits_build_on_each_other(visit, session):
    tab = visit(session, "memory?frame=7")
    tab.select("car")
    with tab.slow("**/edits"):
        tab.drag((230, 100), (200, 70))
        tab.drag((310, 160), (290, 140))
        expect(tab(".selected .outline")).to_have_attribute("width", re.compile(r"^(89|90)"))
        tab('.timeline [data-id="r1"] > span').click()
        tab.press("[")
        tab.go_to(31)
        tab.press("]")
    tab.saved("set frames 7 to 31")
    assert box_of(session, "car", 7) == (200, 70, 290, 140)
    assert (session.memory.relations["r1"].start, session.memory.relations["r1"].end) == (7, 31)


def test_a_new_object_gets_the_next_box_before_it_is_saved(visit, session):
    tab = visit(session, "memory?frame=7")
    tab.select("car")
    with tab.slow("**/edits"):
        tab.press("a")
        tab.drag((150, 10), (200, 50))
        tab.choose(None, "dog")
        tab.go_to(8)
        tab.press("b")
        tab.drag((160, 10), (210, 50))
        tab.choose("t", "color", "brown")
    tab.saved("is brown")
    assert (box_of(session, "e1", 7), box_of(session, "e1", 8)) == (
        (150, 10, 200, 50),
        (160, 10, 210, 50),
    )
    assert box_of(session, "car", 8) == street(8)["car"]
    expect(tab("#statement")).to_have_text("The dog e1 is brown")


def test_a_gap_and_a_removed_box_are_drawn_as_nothing(visit, start):
    graph = street_graph()
    del graph["entities"][2]["boxes"][20:30]
    tab = visit(start(graph, backend="none"), "memory?frame=19")
    tab.select("car")
    bars, car = (
        tab('.timeline [data-id="car"] i:not(.doubt)'),
        tab('.mark[data-entity="car"], .handle'),
    )
    expect(bars).to_have_count(2)
    tab.go_to(25)
    expect(car).to_have_count(0)
    tab.go_to(40)
    with tab.slow("**/edits"):
        tab.press("Delete")
        expect(car).to_have_count(0)
    expect(bars).to_have_count(3)
    expect(car).to_have_count(0)


@pytest.mark.parametrize("things", [6, 31])
def test_no_label_of_the_graph_lies_under_anything(visit, unchecked, things):
    graph = street_graph()
    others = [graph["entities"][2] | {"id": f"t{n}", "attributes": []} for n in range(things)]
    relations = [
        {"id": f"{predicate}{n}", "subject": "person", "predicate": predicate, "object": f"t{n}"}
        | {"start": 0, "end": 49}
        for n in range(things)
        for predicate in ("next_to", "look_at")
    ]
    entities = [graph["entities"][0], *others]
    tab = visit(unchecked({"entities": entities, "relations": relations}), "memory")
    expect(tab(".edge[data-id]")).to_have_count(2 * things)
    assert tab.page.evaluate(OVERLAPS) == []
    assert tab(".edge text").first.bounding_box()["height"] >= 10


def test_search_finds_just_that_track(visit, unchecked):
    toys = [street_graph()["entities"][0] | {"id": id, "label": "toy"} for id in ("11", "1", "21")]
    tab = visit(unchecked({"entities": toys}), "memory")
    with tab.slow("**/search*"):
        tab.press("/")
        tab.page.keyboard.type("toy 1\n")
    expect(tab(".timeline .row")).to_have_text(["toy 1"])
    expect(tab("#statement")).to_have_text("The toy 1 is really there")


def test_a_typed_label_is_its_synonym_or_else_what_was_typed(visit, session):
    tab, labels = visit(session, "memory"), session.memory.ontology.labels
    tab.select("car")
    with tab.slow("**/values*"):
        tab.press("o")
        tab.page.keyboard.type("bike\n")
    tab.saved("is a bicycle")
    tab.choose("o", "bag")
    tab.saved("is a bag")
    tab.press("u")
    tab.saved("took back")
    assert (session.memory.label_of("car"), session.memory.ontology.labels) == ("bicycle", labels)
    tab.press("o", "h", "a", "n", "d")
    expect(tab.page.get_by_role("option")).to_have_count(2)
    tab.press("Tab", "Enter")
    tab.saved("is a handbag")
    tab.press("o")
    tab.page.get_by_role("option").first.wait_for()
    tab.press(*["ArrowDown"] * len(labels))
    expect(tab('[aria-selected="true"]')).to_have_text(labels[-1])


def test_an_attribute_that_a_colleague_just_added_can_be_changed(visit, session):
    tab = visit(session, "memory")
    added = edits.AddAttribute(entity="car", name="state", value="parked", new=True)
    session.apply(added, supervisor="Ben")
    tab.select("car")
    tab(".related button").filter(has_text="parked").click()
    tab.choose("o", "moving")
    tab.saved("is moving")


def test_a_merge_first_says_what_it_would_lose(visit, session):
    session.apply(edits.Accept(claim="c8"))
    tab, revision = visit(session, "memory"), session.memory.revision
    tab.select("person")
    with tab.slow("**/merge-losses*"):
        tab.press("m", "Enter", "Enter")
    expect(tab("dialog li").filter(has_text="50 of the boxes")).to_be_visible()
    expect(tab("dialog li").filter(has_text="confirmed relation r1")).to_be_visible()
    tab.press("Escape")
    tab.saved()
    assert session.memory.revision == revision


def test_two_people_conflict_only_over_the_same_thing(visit, session):
    tab = visit(session, "memory?frame=7")
    tab.select("car")
    with tab.slow("**/edits"):
        tab.drag((230, 100), (200, 70))
        session.apply(edits.SetBox(entity="car", frame=8, box=(1, 1, 9, 9)), supervisor="Ben")
    tab.saved("set the box of car on frame 7")
    tab('.claims [data-id="c7"]').click()
    tab.press("o")
    session.apply(edits.Rewrite(claim="c7", value="green"), supervisor="Ben")
    tab.choose(None, "red")
    expect(tab.page.get_by_role("alert")).to_contain_text("Ben changed c7 meanwhile")
    assert session.memory.claims["c7"].value == "green"


def test_box_split_and_merge_are_verified_again_and_then_undone(visit, world, start):
    def checked_again(edit):
        tab.saved(edit)
        tab.agents.wait()
        since = [e.operation for e in session.log("c7") if e.revision > revisions[-1]]
        assert since[0] == "schedule" and "evidence" in since and since[-1] == "accept", edit
        revisions.append(session.memory.revision)
        graphs.append(session.graph())

    session = start(street_graph(), ontology="coco")
    graphs, revisions = [session.graph()], [session.memory.revision]
    tab = visit(session, "memory?frame=23")
    tab.select("car")
    tab.drag((230, 100), (225, 95))
    checked_again("set the box of car on frame 23")
    tab.press("x", "Enter")
    checked_again("split e1 off car")
    assert session.memory.entities["e1"].extent == (23, 49)
    tab.select("e1")
    tab.choose("m", "car car")
    checked_again("merged e1 into car")
    for graph, edit in zip(graphs[2::-1], ("merged", "split", "set the box"), strict=True):
        tab.press("u")
        tab.saved(f"took back: {edit}")
        assert session.graph() == graph
