"""Each view of the review page, used as it is meant to be."""

import json
import re

import pytest
from playwright.sync_api import expect

from impact_cycle import edits
from tests.support.scripted import street_graph

pytestmark = pytest.mark.slow


def test_answer_skip_undo_and_reload_by_keyboard(visit, session):
    tab = visit(session)
    tab.press("h")
    expect(tab(".mark")).to_have_count(0)
    claims = [tab.answer(key)[1] for key in "syn"]
    tab.press("u")
    tab.saved("took back")
    tab.asks(session.id, claims[2])
    statuses = [session.memory.claims[key].status for key in claims]
    assert statuses == ["escalated", "accepted", "escalated"]
    tab.page.reload()
    for left in range(8, 0, -1):
        expect(tab(".asking")).to_contain_text(f"{left} question")
        last = tab.answer("y")
    expect(tab(".rest")).to_contain_text("No questions left")
    assert last == (session.id, claims[0])
    assert session.status().claims["accepted"] == 9
    assert {e.actor for e in session.log() if e.operation == "accept"} == {"human:Ada"}


def test_a_candidate_is_one_key_and_latest_names_what_was_checked_again(visit, session):
    tab = visit(session, "questions?question=c6")
    tab.answer("1")
    expect(tab(".toast.agents")).to_contain_text("Checked again")
    expect(tab(".steps .by-person")).to_contain_text(re.compile("Sent for checking “.* is blue”"))
    assert session.memory.claims["c6"].value == session.memory.claims["c6"].candidates[0]


def test_one_click_selects_everywhere_and_the_filter_holds_everywhere(visit, session):
    tab = visit(session, "memory")
    for place, key in (
        ('.mark[data-entity="car"] .outline', "car"),
        ('.timeline [data-id="person"]', "person"),
        ('.node[data-id="bicycle"]', "bicycle"),
    ):
        tab(place).click()
        expect(tab("#canvas .mark.selected")).to_have_attribute("data-entity", key)
        for selected in (".timeline .selected", ".node.selected"):
            expect(tab(selected)).to_have_attribute("data-id", key)
        expect(tab(".claims .selected")).to_contain_text(key)
    tab.page.get_by_role("button", name="attribute", exact=True).click()
    expect(tab(".claims .row")).to_have_count(1)
    expect(tab('.timeline .row:not([data-id=""])')).to_have_count(1)


def test_override_draw_merge_roll_back_and_export(visit, session):
    tab, before, revision = visit(session, "memory"), session.graph(), session.memory.revision
    tab.select("car")
    tab.choose("o", "bus")
    tab.saved("is a bus")
    tab.press("a")
    tab.drag((150, 30), (200, 80))
    tab.choose(None, "dog")
    tab.saved("added e1")
    expect(tab("#statement")).to_have_text("The dog e1 is really there")
    tab.drag((200, 80), (220, 90))
    tab.saved("set the box of e1")
    assert session.graph().entities[3].boxes[0].box == pytest.approx((150, 30, 220, 90), abs=1)
    tab.choose("m", "person")
    tab.saved("merged")
    tab.page.reload()
    expect(tab(".node")).to_have_text(["dog person", "bicycle bicycle", "bus car"])
    with tab.page.expect_download() as download:
        tab.choose("d", "json")
    assert download.value.suggested_filename.startswith("street.")
    assert json.loads(download.value.path().read_text())["entities"][2]["label"] == "bus"
    tab.press("e")
    tab.page.get_by_label(f"Roll back to revision {revision}", exact=True).click()
    tab.press("Enter")
    tab.saved("rolled back")
    assert session.graph() == before
    expect(tab(".history")).to_contain_text("merged")


def test_the_shape_of_the_graph_changes_by_keyboard_alone(visit, session):
    tab = visit(session, "memory?frame=10")
    tab.press("ArrowDown", "b", "Shift+ArrowRight", "Enter")
    tab.saved("set the box of person")
    tab.choose("t", "color", "red")
    tab.saved("is red")
    expect(tab("#statement")).to_contain_text("is red")
    tab.press("x", "Enter")
    tab.saved("split e1 off person")
    tab.choose("r", "next to", "car")
    expect(tab("#statement")).to_contain_text("next to the car")
    tab.press("v")
    tab.saved("reversed")
    expect(tab('.timeline [data-id="r4"]')).to_contain_text("next to → person")
    tab.go_to(4)
    tab.press("]")
    tab.saved("set frames")
    added = session.graph().relations[-1]
    assert (added.subject, added.predicate, added.object, added.end) == (
        "car",
        "next_to",
        "person",
        4,
    )


def test_a_label_stays_text_in_every_view(visit, start):
    label = '<img src=x onerror="throw 1">'
    session = start(street_graph(car=label, person=label, bicycle=label), backend="none")
    tab = visit(session)
    tab.answer("y")
    for key, place in (("q", "aside"), ("w", ".claims"), ("e", ".history")):
        tab.press(key)
        expect(tab(place)).to_contain_text(label)
        expect(tab('img[src="x"]')).to_have_count(0)


def test_the_list_of_sessions_is_live(visit, start):
    tab = visit()
    expect(tab(".sessions")).to_contain_text("No sessions yet")
    session = start(street_graph(), backend="none")
    expect(tab(".sessions")).to_contain_text("9 questions")
    tab.press("ArrowDown", "Enter")
    assert tab.asked()[0] == session.id


def test_a_citation_opens_its_claim(visit, session):
    tab = visit(session)
    tab.press("k")
    tab.page.keyboard.type("What is the person riding?\n")
    expect(tab(".recollection strong")).to_have_text("Bicycle")
    tab(".recollection button").click()
    expect(tab("#statement")).to_contain_text("riding")


def test_the_place_is_kept_in_the_address(visit, session):
    for frame in range(50):
        session.record(edits.SetBox(entity="car", frame=frame, box=(1, 1, 9, 9)))
    session.resume()
    tab = visit(session)
    _, skipped = tab.answer("s")
    tab.press("e")
    tab.page.get_by_role("button", name="Show older").click()
    oldest = tab('.history [data-revision="1"]')
    oldest.wait_for()
    session.apply(edits.Rewrite(claim="c6", value="bus"), supervisor="Ben")
    expect(tab(".history")).to_contain_text("Ben corrected")
    expect(oldest).to_be_visible()
    tab.press("w")
    tab.select("bicycle")
    tab.go_to(17)
    session.apply(edits.Accept(claim="c6"), supervisor="Ben")
    tab.press("e", "w")
    expect(tab.page).to_have_url(re.compile(r"/memory\?.*frame=17"))
    tab.page.reload()
    tab.shows_frame(17)
    expect(tab("#canvas .selected")).to_have_attribute("data-entity", "bicycle")
    tab.press("e")
    expect(oldest).to_be_visible()
    assert f"skip={skipped}" in tab.page.url


@pytest.mark.parametrize("width", [1024, 640])
def test_nothing_falls_off_a_narrow_window(visit, session, width):
    tab = visit(session, size={"width": width, "height": 700})
    cut_off = """() => [...document.querySelectorAll("button, a, input, h1")]
      .filter((element) => {
        const { left, right } = element.getBoundingClientRect();
        const panel = (element.closest(".panel") ?? document.body).getBoundingClientRect();
        return left < panel.left || right > panel.right;
      }).map((element) => element.innerText)"""
    assert tab.page.evaluate(cut_off) == []
    assert tab("#question").bounding_box()["width"] > 0.6 * width
    for view in ("memory?claim=c1", "history"):
        tab.open(session, view)
        assert tab.page.evaluate(cut_off) == []
    tab.open()
    assert tab.page.evaluate(cut_off) == []
    assert tab(".sessions strong").bounding_box()["height"] < 25


def test_a_wrong_address_says_so(visit, session):
    tab = visit(at="#/0000/memory")
    expect(tab("h1")).to_contain_text("There is no session '0000'")
    tab.page.goto(f"{tab.url}#/{session.id[:8]}/memroy")
    expect(tab("h1")).to_contain_text("no view “memroy”")
    tab.page.goto(f"{tab.url}#/{session.id[:8]}")
    assert tab.asked()[0] == session.id
    tab.page.goto(f"{tab.url}sessions")
    expect(tab(".rest")).to_contain_text("There is nothing at this address")


@pytest.mark.parametrize("server_options", [{"token": "a-token-of-some-length"}])
def test_a_wrong_token_says_so(visit, session):
    tab = visit(at="?token=wrong")
    expect(tab(".rest")).to_contain_text("That token is wrong")
    tab.page.goto(f"{tab.url}?token=a-token-of-some-length#/{session.id}")
    expect(tab("dialog")).to_contain_text("Who is reviewing?")
