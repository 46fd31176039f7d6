"""The review page, in a real browser."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from impact_cycle.graph_flow import edits
from tests.support.pages import CHROMIUM, LAPTOP, chromium, serving
from tests.support.scripted import HEIGHT, WIDTH, street_graph

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")]
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, store):
    """Opens a tab. Afterwards, none may have had an error or asked another address."""
    faults = []
    with serving(store, supervisor="Ada") as (url, _), browser.new_context(viewport=LAPTOP) as tabs:

        def visit(session=None, view="questions"):
            page = tabs.new_page()
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
            page.goto(f"{url}#/{session.id}/{view}" if session else url)
            ready = {"questions": "#question", "memory": ".claims .row"}[view]
            page.wait_for_selector(ready if session else ".sessions")
            return page

        yield visit
    assert faults == []


@pytest.fixture
def session(start):
    return start(street_graph(), backend="none", ontology="coco")


def asked(page):
    return page.locator("#question").get_attribute("data-claim")


def saved(page, text):
    expect(page.locator(".toast.saved")).to_contain_text(text, ignore_case=True)
    expect(page.locator("#activity")).to_have_text("All saved")


def choose(page, key, *words):
    if key:
        page.keyboard.press(key)
    for word in words:
        page.get_by_role("combobox").fill(word)
        page.keyboard.press("Enter")


def drag(page, start, end):
    """In pixels of the video."""
    area = page.locator("#canvas").bounding_box()
    scale = min(area["width"] / WIDTH, area["height"] / HEIGHT)
    left = area["x"] + (area["width"] - WIDTH * scale) / 2
    top = area["y"] + (area["height"] - HEIGHT * scale) / 2
    page.mouse.move(left + start[0] * scale, top + start[1] * scale)
    page.mouse.down()
    page.mouse.move(left + end[0] * scale, top + end[1] * scale, steps=3)
    page.mouse.up()


def test_answer_skip_undo_and_reload_by_keyboard(visit, session):
    page = visit(session)
    first = asked(page)
    page.keyboard.press("h")
    expect(page.locator(".mark")).to_have_count(0)
    page.keyboard.press("s")
    second = asked(page)
    page.keyboard.press("y")
    third = asked(page)
    page.keyboard.press("n")
    page.keyboard.press("u")
    saved(page, "took back")
    expect(page.locator("#question")).to_have_attribute("data-claim", third)
    statuses = [session.memory.claims[key].status for key in (first, second, third)]
    assert statuses == ["escalated", "accepted", "escalated"]
    page.reload()
    for left in range(8, 0, -1):
        expect(page.locator(".asking")).to_contain_text(f"{left} question")
        page.keyboard.press("y")
    expect(page.get_by_text("No questions left")).to_be_visible()
    assert session.status().claims["accepted"] == 9
    assert {e.actor for e in session.log() if e.operation == "accept"} == {"human:Ada"}


def test_a_candidate_is_one_key_and_the_page_shows_what_the_agents_then_did(visit, session):
    for claim in ("c1", "c2", "c3", "c4", "c5"):
        session.apply(edits.Accept(claim=claim))
    page = visit(session)
    assert asked(page) == "c6"
    page.keyboard.press("1")
    expect(page.locator(".toast.agents")).to_contain_text("Checked again")
    assert session.memory.claims["c6"].value == session.memory.claims["c6"].candidates[0]


def test_a_failed_save_brings_its_question_back(visit, session):
    page = visit(session)
    first = asked(page)
    page.route("**/edits", lambda route: route.abort())
    page.keyboard.press("y")
    expect(page.get_by_role("alert")).to_contain_text("Not saved")
    expect(page.locator("#question")).to_have_attribute("data-claim", first)
    assert session.status().questions == 9


def test_one_click_selects_everywhere_and_the_filter_holds_everywhere(visit, session):
    page = visit(session, "memory")
    for place, key in (
        ('.mark[data-entity="car"] .outline', "car"),
        ('.timeline [data-id="person"]', "person"),
        ('.node[data-id="bicycle"]', "bicycle"),
    ):
        page.click(place)
        expect(page.locator("#canvas .mark.selected")).to_have_attribute("data-entity", key)
        for selected in (".timeline .selected", ".node.selected"):
            expect(page.locator(selected)).to_have_attribute("data-id", key)
        expect(page.locator(".claims .selected")).to_contain_text(key)
    page.get_by_role("button", name="attribute", exact=True).click()
    expect(page.locator(".claims .row")).to_have_count(1)
    expect(page.locator(".timeline .row")).to_have_count(1)


def test_the_video_plays_with_its_boxes(visit, session):
    page = visit(session, "memory")
    page.keyboard.press("Space")
    expect(page.locator("#position")).to_contain_text(f"frame {session.memory.footage.samples[-1]}")
    x = page.locator('[data-entity="bicycle"] .outline').get_attribute("x")
    assert float(x) == 20 + 2 * session.memory.footage.samples[-1]


def test_override_draw_merge_roll_back_and_export(visit, session):
    page, before, revision = visit(session, "memory"), session.graph(), session.memory.revision
    page.click('.node[data-id="car"]')
    choose(page, "o", "bus")
    saved(page, "car is a bus")
    page.keyboard.press("a")
    drag(page, (150, 30), (200, 80))
    choose(page, None, "dog")
    saved(page, "added e1")
    expect(page.locator("#statement")).to_have_text("The dog e1 is really there")
    drag(page, (200, 80), (220, 90))
    saved(page, "set the box of e1")
    assert session.graph().entities[3].boxes[0].box == pytest.approx((150, 30, 220, 90), abs=1)
    choose(page, "m", "person")
    saved(page, "merged e1 into person")
    page.reload()
    expect(page.locator(".node")).to_have_text(["person person", "bicycle bicycle", "bus car"])
    with page.expect_download() as download:
        choose(page, "d", "json")
    assert json.loads(download.value.path().read_text())["entities"][2]["label"] == "bus"
    page.keyboard.press("e")
    page.get_by_label(f"Roll back to revision {revision}", exact=True).click()
    page.keyboard.press("Enter")
    saved(page, "rolled back")
    assert session.graph() == before
    expect(page.locator(".history")).to_contain_text("merged e1 into person")


def test_the_shape_of_the_graph_changes_by_keyboard_alone(visit, session):
    page = visit(session, "memory")
    for key in ("ArrowDown", "ArrowRight", "b", "Shift+ArrowRight", "Enter"):
        page.keyboard.press(key)
    saved(page, "set the box of person")
    choose(page, "t", "color", "red")
    saved(page, "is red")
    expect(page.locator("#statement")).to_contain_text("is red")
    page.keyboard.press("x")
    page.keyboard.press("Enter")
    saved(page, "split e1 off person")
    choose(page, "r", "next to", "car")
    expect(page.locator("#statement")).to_contain_text("next to the car")
    page.keyboard.press("v")
    saved(page, "reversed")
    page.keyboard.press("]")
    saved(page, "set frames")
    added = session.graph().relations[-1]
    assert (added.subject, added.predicate, added.object) == ("car", "next_to", "person")


def test_a_stale_tab_gets_a_conflict(visit, session):
    page = visit(session, "memory")
    page.click('.claims [data-id="c7"]')
    page.keyboard.press("o")
    session.apply(edits.Rewrite(claim="c7", value="green"), supervisor="Ben")
    choose(page, None, "red")
    expect(page.get_by_role("alert")).to_contain_text("Ben changed c7 meanwhile")
    assert session.memory.claims["c7"].value == "green"


def test_a_label_stays_text_in_every_view(visit, start):
    label = '<img src=x onerror="throw 1">'
    session = start(street_graph(car=label, person=label, bicycle=label), backend="none")
    page = visit(session)
    page.keyboard.press("y")
    for key, place in (("q", "aside"), ("w", ".claims"), ("e", ".history")):
        page.keyboard.press(key)
        expect(page.locator(place)).to_contain_text(label)
        expect(page.locator('img[src="x"]')).to_have_count(0)


def test_the_list_of_sessions_is_live(visit, start):
    page = visit()
    expect(page.locator(".sessions")).to_contain_text("No sessions yet")
    session = start(street_graph(), backend="none")
    expect(page.locator(".sessions")).to_contain_text("9 questions")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(session.id))
    expect(page.locator("#question")).to_be_visible()


def test_asking_the_memory_and_a_spot_check(visit, world, start):
    session = start(street_graph())
    page = visit(session, "memory")
    expect(page.locator("#header")).to_contain_text("error left")
    page.keyboard.press("k")
    page.get_by_label("Question", exact=True).fill("What is the person riding?")
    page.keyboard.press("Enter")
    expect(page.locator(".recollection strong")).to_have_text("Bicycle")
    page.locator(".recollection button").click()

    page.keyboard.press("p")
    page.get_by_role("button", name="Start a spot check").click()
    page.wait_for_selector("#question")
    assert asked(page) == session.questions()[0].claim
    page.keyboard.press("y")
    expect(page.locator("nav b")).to_have_text("8")
    page.keyboard.press("p")
    expect(page.locator("dialog")).to_contain_text("0 of 1 wrong, 8 still open")


def test_one_queue_across_sessions(visit, start, street_video, tmp_path):
    def one_person(name):
        graph = {"entities": street_graph()["entities"][:1]}
        return start(graph, video=shutil.copy(street_video, tmp_path / name), backend="none")

    def on_screen():
        return page.locator("#question").get_attribute("data-session"), asked(page)

    def press(key, left):
        page.keyboard.press(key)
        expect(page.locator(".asking p")).to_contain_text(f"{left} question")

    sessions = {s.id: s for s in (one_person("north.mp4"), one_person("<b>south.mp4"))}
    page = visit()
    page.get_by_role("searchbox").fill("SOUTH")
    expect(page.locator(".sessions a")).to_have_text([re.compile("<b>south")])
    expect(page.locator(".sessions img")).to_have_js_property("naturalWidth", 224)
    page.get_by_role("button", name="Answer 4 questions in 2 videos").click()
    first = on_screen()
    press("y", 3)
    second = on_screen()
    assert first[1] == second[1] and first[0] != second[0]
    expect(page.locator(".asking p")).to_contain_text(sessions[second[0]].status().video)
    expect(page.locator(".frame image")).to_have_attribute("href", re.compile(second[0]))
    press("y", 2)
    for left, again in ((3, second), (4, first)):
        press("u", left)
        assert on_screen() == again
    page.keyboard.press("s")
    assert on_screen() == second
    for left in range(3, 0, -1):
        press("y", left)
    assert on_screen() == first
    page.keyboard.press("y")
    expect(page.locator(".rest")).to_contain_text("No questions left in any video")
    assert [session.status().state for session in sessions.values()] == ["done"] * 2
