"""How long a person waits in the review page. Its argument is the number of tracks.

The session has 360,000 boxes on a real 720p clip, and each of its claims is an open question. The
server is the real command in a process of its own, and the browser is Chromium. It needs Linux.
"""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import median

import av
import numpy as np
from playwright.sync_api import CDPSession, Page, sync_playwright

from ...workspace import Session, Settings, Workspace
from .dense_tracks import write_tracks
from .measuring import Targets, sample_clip, scratch_folder

BOXES, FRAMES, TRACKS = 360_000, 3600, 2500
TURNS = 30
PAUSE_MS = 400
"""Between keys: a very quick annotator."""

# From an event's own time stamp to the paint after which `shown` gives something new.
STOPWATCH = """([type, key, shown]) => {
  const read = new Function(`return ${shown}`);
  const frame = () => new Promise(requestAnimationFrame);
  const before = read();
  window.timing = new Promise((resolve) => addEventListener(type, async function time(event) {
    if (key && event.key !== key) return;
    removeEventListener(type, time, true);
    do await frame(); while (!read() || read() === before);
    setTimeout(() => resolve(performance.now() - event.timeStamp));
  }, true));
}"""
FRAME = "document.querySelector('#canvas').dataset.ready"
BOX = "document.querySelector('[data-entity].selected .outline').getAttribute('width')"
QUESTION = "document.querySelector('.frame image') && question.dataset.claim"
SAVES = """() => performance.getEntriesByType("resource")
  .filter(({ name }) => name.endsWith("/edits")).map(({ duration }) => duration)"""
BYTES = """() => performance.getEntriesByType("resource")
  .filter(({ name }) => name.includes("/api/")).reduce((sum, e) => sum + e.decodedBodySize, 0)"""


def write_looped(path: Path, clip: Path, frames: int) -> Path:
    """The clip's own packets again and again, so that it decodes as the clip does."""
    with av.open(str(path), "w") as output, av.open(str(clip)) as source:
        stream = source.streams.video[0]
        target = output.add_stream_from_template(stream)
        for turn in range(-(-frames // stream.frames)):
            source.seek(0)
            for packet in source.demux(stream):
                if packet.pts is not None and packet.dts is not None:
                    offset = turn * (stream.duration or 0)
                    packet.pts, packet.dts = packet.pts + offset, packet.dts + offset
                    packet.stream = target
                    output.mux(packet)
    return path


def prepare(folder: Path, tracks: int) -> Session:
    video = write_looped(folder / "clip.mp4", sample_clip("bigbuckbunny.mp4"), FRAMES)
    graph = write_tracks(folder / "graph.json", tracks, BOXES // tracks, FRAMES)
    settings = Settings.checked({"backend": "none", "method": {"check_tracks": False}})
    session = Workspace(folder).create(video, graph=graph, settings=settings)
    session.run()
    return session


@dataclass
class Visit:
    page: Page
    server: int
    """Its process id."""
    browser: CDPSession
    targets: Targets

    def processor_seconds(self) -> tuple[float, float]:
        """So far, of the server and of the browser."""
        fields = Path(f"/proc/{self.server}/stat").read_text().rpartition(")")[2].split()
        processes = self.browser.send("SystemInfo.getProcessInfo")["processInfo"]
        ticks = int(fields[11]) + int(fields[12])
        return ticks / os.sysconf("SC_CLK_TCK"), sum(process["cpuTime"] for process in processes)

    def time(self, what: str, target: float, act: Callable[[], object], *watch: str) -> None:
        """`watch` is the event that starts the clock, its key, and what must change."""
        waits, before = [], self.processor_seconds()
        for _ in range(TURNS):
            self.page.wait_for_timeout(PAUSE_MS)
            self.page.evaluate(STOPWATCH, list(watch))
            act()
            waits.append(self.page.evaluate("() => timing"))
        server, browser = np.subtract(self.processor_seconds(), before) * 1000 / TURNS
        self.targets.at_most(f"{what}, median", median(waits), target, " ms")
        print(
            f"  95th centile {np.percentile(waits, 95):.0f} ms, quickest {min(waits):.0f} ms; "
            f"processor time a turn: server {server:.0f} ms, browser {browser:.0f} ms; "
            f"load {os.getloadavg()[0]:.1f}"
        )


@contextmanager
def visiting(store: Path, session: str, targets: Targets) -> Iterator[Visit]:
    program = [sys.executable, "-c", "from impact_cycle.cli import main; main()"]
    command = [*program, "review", session, f"--store={store}", "--port=0", "--supervisor=me"]
    with subprocess.Popen([*command, "--json"], stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(next(server.stdout or iter(())))["url"]
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1366, "height": 768}, bypass_csp=True)
                page.set_default_timeout(300_000)
                page.add_init_script("performance.setResourceTimingBufferSize(1e5)")
                page.goto(url)
                yield Visit(page, server.pid, browser.new_browser_cdp_session(), targets)
        finally:
            server.terminate()


def drag_a_corner(page: Page, by: int) -> None:
    handle = page.locator(".handle").nth(4).bounding_box()
    assert handle
    x, y = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + by, y + by)
    page.mouse.up()


def measure(visit: Visit) -> None:
    page, keyboard, random, ways = visit.page, visit.page.keyboard, Random(0), cycle((20, -20))
    page.wait_for_selector(".frame image")
    visit.time("the next question", 200, partial(keyboard.press, "y"), "keydown", "y", QUESTION)

    keyboard.press("w")
    page.wait_for_selector(".handle")
    fetched = page.evaluate(BYTES)
    visit.time("an edit drawn", 50, lambda: drag_a_corner(page, next(ways)), "pointerup", "", BOX)
    page.get_by_text("All saved").wait_for()
    print(
        f"all that is fetched for an edit: {(page.evaluate(BYTES) - fetched) / TURNS / 1e3:.0f} kB"
    )
    print(f"the server's answer to an edit, median: {median(page.evaluate(SAVES)):.0f} ms")

    def jump() -> None:
        keyboard.type(f"g{random.randrange(TURNS, FRAMES - TURNS)}\n")

    visit.time("a jump", 400, jump, "keydown", "Enter", FRAME)
    for what, key in (("the next frame", "ArrowRight"), ("the frame before", "ArrowLeft")):
        jump()
        page.wait_for_selector("#canvas[data-ready]")
        visit.time(what, 100, partial(keyboard.press, key), "keydown", key, FRAME)


def main(tracks: int = TRACKS) -> None:
    with scratch_folder() as folder:
        session, targets = prepare(folder, tracks), Targets()
        print(f"{BOXES:,} boxes in {tracks:,} tracks; {session.status().questions:,} questions")
        with visiting(folder, session.id, targets) as visit:
            measure(visit)
    targets.finish()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
