"""The form that asks how to export."""

import zipfile

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def test_a_set_to_train_on_is_downloaded_with_the_chosen_step(visit, session):
    tab = visit(session, "memory")
    tab.choose("d", "coco with")
    expect(tab.page.get_by_label("With pictures")).to_be_checked()
    tab.page.get_by_label("Format").select_option("yolo")
    expect(tab.page.get_by_label("With pictures")).to_have_count(0)
    tab.page.get_by_label("All sessions").check()
    expect(tab.page.get_by_label("Share of the videos")).to_have_value("0.2")
    tab.page.get_by_label("One picture in").fill("25")
    with tab.page.expect_download() as download:
        tab.press("Enter")
    assert download.value.suggested_filename == "all.yolo.zip"
    assert [n for n in zipfile.ZipFile(download.value.path()).namelist() if ".jpg" in n] == [
        "images/train/street_000000.jpg",
        "images/train/street_000025.jpg",
    ]
    expect(tab("dialog")).to_contain_text("one video cannot be on both sides")
