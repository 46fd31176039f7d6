"""The review page on a loopback port of this process, and a browser to look at it."""

import shutil
import threading
from contextlib import contextmanager

from impact_cycle.review.app import create_app, listen, server_for
from impact_cycle.workspace import Workspace

CHROMIUM = shutil.which("chromium")
LAPTOP = {"width": 1366, "height": 768}


@contextmanager
def serving(store=None, **options):
    """Gives the page's address, and the server's workspace."""
    app, listener = create_app(Workspace(store), **options), listen("127.0.0.1", 0)
    server, port = server_for(app), listener.getsockname()[1]
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield f"http://127.0.0.1:{port}/", app.state.workspace
    finally:
        server.should_exit = True
        thread.join()
        app.state.workspace.background.wait()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)
        yield browser
        browser.close()
