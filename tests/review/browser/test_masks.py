"""Following an object and correcting its mask, on the page."""

from threading import Event

import pytest
from playwright.sync_api import expect

from tests.support.pages import ON_SCREEN

pytestmark = pytest.mark.slow


def click(tab, point, **options):
    tab.page.mouse.click(*tab.page.evaluate(ON_SCREEN, point), **options)
    expect(tab(".prompt")).to_contain_text("Enter keeps it")


def test_a_click_becomes_a_track_whose_masks_are_corrected(visit, unwatched, segmenter):
    session, go_on = unwatched({"entities": []}), Event()
    tab = visit(session, "memory?frame=0")
    tab.press("j")
    click(tab, [50, 60])
    expect(tab("#canvas .mask")).to_have_count(1)
    segmenter.meanwhile = lambda: segmenter.looks < 4 or go_on.wait(90)
    tab.choose("Enter", "person")
    expect(tab(".job")).to_contain_text("Following person, 8%")
    tab(".job button").click()
    expect(tab(".job button")).to_be_disabled()
    go_on.set()
    expect(tab(".job")).to_contain_text("it was stopped at frame 8")

    tab.select("e1")
    tab.press(",", "Enter")
    expect(tab(".job")).to_contain_text("Made 9 masks")
    drawn = tab("#canvas .mask").get_attribute("d")
    tab.press("v")
    click(tab, [50, 130])
    expect(tab("#canvas .mask")).not_to_have_attribute("d", drawn)
    tab.press("Enter")
    expect(tab(".job")).to_contain_text("Made 1 mask")
    assert session.memory.entities["e1"].box_at(0)[3] == 160
    tab.press("u")
    tab.saved("took back: corrected the mask of e1 on frame 0")
    expect(tab("#canvas .mask")).to_have_attribute("d", drawn)
