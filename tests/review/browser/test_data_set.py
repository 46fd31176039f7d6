"""The grid, the report and the classes."""

import pytest
from playwright.sync_api import expect

from impact_cycle import Workspace
from tests.support.grid import label
from tests.support.scripted import street_graph

READY = ".tiles[data-ready]"


@pytest.fixture
def streets(start):
    graphs = street_graph(), street_graph(bicycle="car")
    return [
        start(g, backend="none", ontology="coco", method={"check_tracks": False}) for g in graphs
    ]


def tile(tab, session, entity):
    return tab(f'.tile[data-claim="{session.id}/{label(session, entity).id}"]')


def test_a_page_is_marked_settled_and_taken_back(streets, visit):
    tab = visit(at="#/grid?value=car")
    tab(READY).wait_for()
    odd = tile(tab, streets[1], "bicycle")
    odd.hover()
    expect(odd.locator(".moving")).to_have_js_property("naturalWidth", 320)
    tab.press(f"Shift+{odd.locator('kbd').inner_text()}", "1")
    expect(odd).to_contain_text("bicycle")
    taken = label(streets[0], "car").id
    streets[0].apply({"op": "rewrite", "claim": taken, "value": "bus"}, supervisor="Bo")
    tab.press("y")
    tab.saved("confirmed 1, corrected 1")
    expect(tab("#banner")).to_contain_text(f"Bo changed {taken}")
    assert [label(streets[1], "bicycle").value, label(streets[0], "car").value] == [
        "bicycle",
        "bus",
    ]

    tab.press("u")
    tab.saved("took back")
    expect(odd).to_contain_text("bicycle")
    assert (label(streets[1], "bicycle").value, label(streets[1], "car").locked) == ("car", False)


def test_what_was_not_seen_or_not_saved_is_not_settled(streets, visit):
    tab = visit()
    tab.page.route(f"**/{streets[0].id}/crop*", lambda route: route.abort())
    tab.page.route("**/grid/settle", lambda route: route.abort(), times=1)
    with tab.slow(f"**/{streets[1].id}/crop*"):
        tab.page.goto(f"{tab.url}#/grid?value=car")
        tab(".tile").first.wait_for()
        tab.press("y")
        expect(tab(".toast.held")).to_contain_text("Nothing was confirmed")
    tab(READY).wait_for()
    tab.press("y")
    expect(tab("#banner")).to_contain_text("This page was not saved")
    tab(READY).wait_for()
    tab.press("y")
    tab.saved("confirmed 2")
    assert [label(session, "car").locked for session in streets] == [False, True]


def test_a_class_is_renamed_and_the_report_leads_to_its_claims(streets, visit, tmp_path):
    tab = visit()
    tab.press("c")
    tab.page.get_by_label("Rename car", exact=True).click()
    tab.choose(None, "<b>auto")
    tab.saved("renamed car to <b>auto, in 2 sessions")
    tab.press("r")
    tab(
        "#class tr",
    ).filter(has_text="<b>auto").locator("a").nth(1).click()
    expect(tab(".sessions a")).to_have_count(9)
    tab(".sessions a").first.click()
    tab("#canvas[data-ready]").wait_for()

    (tmp_path / "report.html").write_bytes(Workspace().dataset.report_html())
    page = tab.page.context.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    page.locator("tr").filter(has_text="<b>auto").locator("a").nth(1).click()
    expect(page.locator("dialog tbody tr")).to_have_count(9)
    expect(page.locator("dialog")).to_contain_text("car is a <b>auto")
