"""The review page on a loopback port of this process, and a browser to look at it."""

import shutil
import threading
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from impact_cycle.review.app import create_app, listen, server_for
from impact_cycle.workspace import Workspace

CHROMIUM = shutil.which("chromium")
LAPTOP = {"width": 1366, "height": 768}
PATIENCE_MS = 90_000
READY = {"questions": ".frame image", "memory": "#canvas[data-ready]", "history": ".history li"}
ON_SCREEN = """([x, y]) => {
  const canvas = document.querySelector("#canvas");
  const point = new DOMPoint(x, y).matrixTransform(canvas.getScreenCTM());
  return [point.x, point.y];
}"""


@contextmanager
def serving(store=None, **options):
    """Gives the page's address, and the server's workspace."""
    workspace, listener = Workspace(store), listen("127.0.0.1", 0)
    server, port = server_for(create_app(workspace, **options)), listener.getsockname()[1]
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    try:
        yield f"http://127.0.0.1:{port}/", workspace
    finally:
        server.should_exit = True
        thread.join()
        workspace.background.wait()


@contextmanager
def chromium():
    quiet = ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)
        yield browser
        browser.close()


class Tab:
    """What a person does in the page. Calling it finds an element."""

    def __init__(self, page, url, workspace):
        self.page, self.url, self.agents = page, url, workspace.background

    def __call__(self, selector):
        return self.page.locator(selector)

    def open(self, session=None, view="questions"):
        """`session` may be "all" for the one queue, or None for the list."""
        if session is None:
            self.page.goto(self.url)
            return self(".sessions").wait_for()
        place = "questions" if session == "all" else f"{session.id}/{view}"
        self.page.goto(f"{self.url}#/{place}")
        return self(READY[view.partition("?")[0]]).first.wait_for()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def choose(self, key, *words):
        """Press a key, and pick a word in each of the dialogs that follow."""
        self.press(*filter(None, [key]))
        for word in words:
            dialog = self("dialog").element_handle()
            self.page.keyboard.type(word)
            self.press("Enter")
            dialog.wait_for_element_state("hidden")

    def drag(self, start, end):
        """In pixels of the video."""
        self.page.mouse.move(*self.page.evaluate(ON_SCREEN, list(start)))
        self.page.mouse.down()
        self.page.mouse.move(*self.page.evaluate(ON_SCREEN, list(end)), steps=3)
        self.page.mouse.up()

    def go_to(self, frame):
        self.choose("g", str(frame))
        self.shows_frame(frame)

    def shows_frame(self, frame):
        expect(self("#canvas")).to_have_attribute("data-ready", str(frame))

    def select(self, entity):
        self(f'.timeline [data-id="{entity}"] > span').click()
        self(READY["memory"]).wait_for()

    def asked(self):
        """The session and the claim of the question on screen, once its picture is there."""
        self(READY["questions"]).first.wait_for()
        return tuple(self("#question").evaluate("({dataset: d}) => [d.session, d.claim]"))

    def asks(self, session, claim):
        self(f'#question[data-session="{session}"][data-claim="{claim}"]').wait_for()

    def answer(self, key):
        """Gives the question that was answered."""
        asked = self.asked()
        question = self("#question").inner_text()
        self.press(key)
        self.page.wait_for_function(
            """([session, text]) => {
              const shown = document.querySelector("#question");
              return shown?.dataset.session !== session || shown.innerText !== text;
            }""",
            arg=[asked[0], question],
        )
        return asked

    def saved(self, text=""):
        if text:
            expect(self(".toast.saved")).to_contain_text(text, ignore_case=True)
        expect(self("#activity")).to_have_text("All saved")

    @contextmanager
    def slow(self, *patterns):
        """Requests to these addresses reach the server only when the block ends."""
        held = []
        for pattern in patterns:
            self.page.route(
                pattern, lambda route: held.append(route) if holding else route.fallback()
            )
        holding = True
        yield held
        holding = False
        for route in held:
            route.fallback()
