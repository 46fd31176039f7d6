"""How long a person waits on a large memory: `python -m tests.bench_review [CLAIMS]`.

Every claim is an open question, which is the worst case for the queue. The server is the real
command in a process of its own, and the browser is Chromium.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

from impact_cycle import Session, Settings
from tests.support import scripted
from tests.support.pages import LAPTOP, chromium

ANSWERS = 60
KEYS = "yyyyn"
PAUSE_MS = 400
"""Between answers: a very quick annotator."""
FRAMES = 1500

# From the key's own time stamp to the paint after the next question and its picture are there.
STOPWATCH = """() => {
  window.waits = [];
  const claim = () => document.querySelector("#question")?.dataset.claim;
  const frame = () => new Promise(requestAnimationFrame);
  async function time({ timeStamp }) {
    const before = claim();
    while (!claim() || claim() === before) {
      if (performance.now() - timeStamp > 60000) throw new Error("no next question came");
      await frame();
    }
    const picture = new Image();
    picture.src = document.querySelector(".frame image").getAttribute("href");
    await picture.decode();
    await frame();
    await new Promise((resolve) => setTimeout(resolve));
    waits.push(performance.now() - timeStamp);
  }
  addEventListener("keydown", (event) => (window.timing = time(event)), true);
}"""
SAVES = """() => performance.getEntriesByType("resource")
  .filter(({ name }) => name.endsWith("/edits")).map(({ duration }) => duration)"""


def crowd(claims):
    """Pairs of a person and a bicycle: five claims a pair."""
    entities, relations = [], []
    for pair in range(claims // 5):
        start = pair * 7 % (FRAMES - 50)
        for thing in ("person", "bicycle"):
            boxes = [
                {"frame": start + f, "box": scripted.street(f)[thing]} for f in range(0, 50, 5)
            ]
            entities.append({"id": f"{thing[0]}{pair}", "label": thing, "boxes": boxes})
        ends = {"subject": f"p{pair}", "object": f"b{pair}", "start": start, "end": start + 45}
        relations.append({"id": f"r{pair}", "predicate": "ride", **ends})
    return {"entities": entities, "relations": relations}


def prepare(folder, claims):
    pictures = [scripted.draw(scripted.street(frame)) for frame in range(50)]
    video = scripted.write_video(folder / "street.mp4", pictures * (FRAMES // 50))
    graph = scripted.write_json(folder / "graph.json", crowd(claims))
    session = Session.create(video, graph=graph, settings=Settings(backend="none"), store=folder)
    session.run()
    return session


def in_the_browser(session):
    arguments = ["review", session.id, "--store", session.store.folder, "--port", "0", "--json"]
    command = [sys.executable, "-c", "from impact_cycle.cli import main; main()", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as server, chromium() as browser:
        try:
            page = browser.new_page(viewport=LAPTOP)
            page.set_default_timeout(300_000)
            page.add_init_script("performance.setResourceTimingBufferSize(1e5)")
            page.goto(json.loads(server.stdout.readline())["url"])
            page.wait_for_selector("#question")
            page.evaluate(STOPWATCH)
            for number in range(ANSWERS):
                page.wait_for_timeout(PAUSE_MS)
                page.keyboard.press(KEYS[number % len(KEYS)])
                page.evaluate("() => timing")
            page.get_by_text("All saved").wait_for()
            return page.evaluate("waits"), page.evaluate(SAVES)
        finally:
            server.terminate()


def report(what, times):
    print(
        f"{what}: median {median(times):.0f} ms, 95th centile {quantiles(times, n=20)[-1]:.0f} ms"
    )


def main(claims=5000):
    with tempfile.TemporaryDirectory() as folder:
        session = prepare(Path(folder), claims)
        status, started = session.status(), time.perf_counter()
        Session(session.id, folder).status()
        opening = time.perf_counter() - started
        print(f"{len(session.memory.claims)} claims, {status.questions} questions")
        print(f"opening the session: {opening:.1f} s")
        waits, saves = in_the_browser(session)
        assert sum(claim.locked for claim in session.memory.claims.values()) == ANSWERS
        report("key to next question", waits)
        report("the server's answer to an edit", saves)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
