"""One browser for all these tests, and a server for each."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.support.pages import CHROMIUM, LAPTOP, PATIENCE_MS, Tab, chromium, serving
from tests.support.scripted import street_graph


@pytest.fixture(scope="package")
def browser():
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with chromium() as browser:
        yield browser


@pytest.fixture
def server_options():
    return {"supervisor": "Ada"}


@pytest.fixture
def visit(browser, server_options):
    """Opens a person's tab. Afterwards, none may have had an error or asked another address."""
    faults = []
    with serving(**server_options) as (url, workspace), ExitStack() as people:

        def visit(session=None, view="questions", *, at=None, name=None, size=LAPTOP):
            page = people.enter_context(browser.new_context(viewport=size)).new_page()
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("request", lambda sent: url in sent.url or faults.append(sent.url))
            if name:
                page.add_init_script(f"localStorage.supervisor = {name!r}")
            tab = Tab(page, url, workspace)
            if at is None:
                tab.open(session, view)
            else:
                page.goto(url + at)
            return tab

        yield visit
    assert faults == []


@pytest.fixture
def unchecked(start):
    """For tracks that lie on each other, which the checks would take for duplicates."""
    return lambda graph: start(graph, backend="none", method={"check_tracks": False})


@pytest.fixture
def session(start):
    return start(street_graph(), backend="none", ontology="coco")
