"""Makes tests/stores/1-dense with release 1's own code, from a checkout of it:

    CHECKOUT/.venv/bin/python tests/release_1/make_stores.py CHECKOUT

The stores stand for what users have on their disks, so they are never made again to suit a change.
"""
# ruff: noqa: E402

import json
import lzma
import math
import multiprocessing
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from pathlib import Path

from checkout import use_release_1

use_release_1(sys.argv[1])

from reading import graph_after_rollback, graphs_while_undoing, read_session

from impact_cycle import Session, Settings
from impact_cycle.graph_flow import models, opening
from impact_cycle.graph_flow.store import Store
from impact_cycle.graph_flow.yielding import YieldingCheckpointer
from tests import postgres, scripted

TARGET = Path(__file__).resolve().parents[1] / "stores" / "1-dense"
FRAMES = 400
TRACKS = {0: ("person", "person"), 7: ("bicycle", "bicycle"), 9: ("car", "bus")}
"""By id: what it is, and what the annotations call it."""
NAMES = ("vidor", "cvat", "built", "killed while building", "killed while importing")


def street(frame):
    x, y = 20 + 0.3137 * frame, 2 * math.sin(frame / 7)
    return {
        "car": (230, 100, 310, 160),
        "bicycle": (x, 100 + y, x + 60, 160 + y),
        "person": (x + 10, 40 + y, x + 50, 104 + y),
    }


def whole_pixels(frame):
    return {thing: tuple(map(round, box)) for thing, box in street(frame).items()}


def vidor_file():
    def box(frame, tid):
        thing, _ = TRACKS[tid]
        corners = zip(("xmin", "ymin", "xmax", "ymax"), whole_pixels(frame)[thing], strict=True)
        return {"tid": tid, "bbox": dict(corners), "generated": frame % 2, "tracker": "kcf"}

    span = {"subject_tid": 0, "object_tid": 7, "begin_fid": 2, "end_fid": FRAMES - 10}
    return json.dumps(
        {"version": "VERSION 1.0", "video_id": "street", "video_path": "0001/street.mp4"}
        | {"frame_count": FRAMES, "fps": 25, "width": 320, "height": 180}
        | {
            "subject/objects": [{"tid": t, "category": c} for t, (_, c) in TRACKS.items()],
            "trajectories": [[box(frame, tid) for tid in TRACKS] for frame in range(FRAMES)],
            "relation_instances": [span | {"predicate": p} for p in ("ride", "above")],
        }
    )


def cvat_file():
    def box(frame, thing):
        x1, y1, x2, y2 = street(frame)[thing]
        return (
            f'<box frame="{frame}" keyframe="1" outside="0" occluded="{frame // 50 % 2}" '
            f'xtl="{x1:.2f}" ytl="{y1:.2f}" xbr="{x2:.2f}" ybr="{y2:.2f}" z_order="0">'
            '<attribute name="color">blue</attribute></box>'
        )

    tracks = "".join(
        f'<track id="{key}" label="{label}" source="manual">'
        f"{''.join(box(frame, thing) for frame in range(FRAMES))}</track>"
        for key, (thing, label) in TRACKS.items()
    )
    labels = "".join(f"<label><name>{n}</name></label>" for n in (*scripted.COLOURS, "bus"))
    return (
        '<?xml version="1.0" encoding="utf-8"?>\n<annotations><version>1.1</version><meta><task>'
        f"<name>a task</name><size>{FRAMES}</size><labels>{labels}</labels>"
        "<source>street.mp4</source><original_size><width>320</width><height>180</height>"
        f"</original_size></task></meta>{tracks}</annotations>"
    )


def graph_file():
    """Its coordinates need all 64 bits."""
    graph = scripted.street_graph(car="bus")
    for entity in graph["entities"]:
        entity["boxes"] = [{"frame": f, "box": street(f)[entity["id"]]} for f in range(FRAMES)]
    return json.dumps(graph)


def session_id(name):
    return f"{NAMES.index(name) + 1:08}-0000-4000-8000-000000000000"


def register(store, name, graph=None, **settings):
    request = {"video": "street.mp4", "graph": graph, "settings": Settings(**settings).to_json()}
    (store := Store(store)).register(session_id(name), request)
    model = scripted.ScriptedModel()
    models.LocalVisionModel = lambda *_: model
    models.LocalDetector = lambda *_: scripted.ScriptedDetector()
    return Session(session_id(name), store), model


def edit(session, *edits):
    for one in edits:
        session.apply(one, supervisor="editor")


def after_the_next_write(act):
    """Acts once an agent's write to the memory is stored, and before the checkpoint after it."""
    put_writes, acts = YieldingCheckpointer.put_writes, iter([act])

    def put_and_act(self, config, writes, *others, **named):
        put_writes(self, config, writes, *others, **named)
        if "memory" in dict(writes):
            next(acts, lambda: None)()

    YieldingCheckpointer.put_writes = put_and_act


def edited_vidor(store):
    """Every kind of edit to tracks, some undone or rolled back, and half of a spot check."""
    session, _ = register(store, "vidor", "vidor.json")
    session.run()
    edit(
        session,
        {"op": "set_box", "entity": "7", "frame": 103, "box": [52.123456789, 100, 112.5, 161]},
        {"op": "remove_box", "entity": "7", "frame": 104},
        {"op": "split", "entity": "0", "frame": 200},
        {"op": "set_box", "entity": "e1", "frame": 300, "box": [124, 38, 165, 103]},
        {"op": "merge", "entity": "e1", "into": "0"},
        {"op": "undo"},
        {"op": "add_entity", "label": "dog", "boxes": [{"frame": 5, "box": [5, 5, 40, 30]}]},
        {"op": "set_span", "relation": "r1", "start": 10, "end": 150},
    )
    revision = session.status().revision
    edit(
        session,
        {"op": "split", "entity": "9", "frame": 50},
        {"op": "reject", "claim": "c1"},
        {"op": "rollback", "revision": revision},
        {"op": "merge", "entity": "e1", "into": "0"},
        {"op": "spot_check", "size": 3},
    )
    session.answer(session.questions()[0].id, "yes", supervisor="checker")
    assert session.status().spot_check.open == 2


def cvat_with_a_snapshot(store):
    """An edit overtakes the agents, after which release 1 stores the whole memory."""
    session, _ = register(store, "cvat", "cvat.xml")
    session.run()
    edit(session, {"op": "set_box", "entity": "9", "frame": 7, "box": [229, 99, 311, 161]})
    overtaking = {"op": "set_box", "entity": "7", "frame": 390, "box": [141, 97, 203, 159]}
    other = Session(session.id, store)
    after_the_next_write(lambda: other.record(overtaking, supervisor="editor"))
    edit(session, {"op": "split", "entity": "0", "frame": 123})
    assert snapshots(session), "no snapshot was stored"
    edit(
        session,
        {"op": "remove_box", "entity": "9", "frame": 8},
        *[{"op": "undo"}] * 3,
        {"op": "split", "entity": "7", "frame": 250},
        {"op": "set_box", "entity": "0", "frame": 20, "box": [35, 40, 77, 105]},
    )


def snapshots(session):
    with session.store.checkpointer() as checkpointer:
        stored = checkpointer.list({"configurable": {"thread_id": session.id}})
        return sum("memory" in one.checkpoint["channel_values"] for one in stored)


def built(store):
    """The constructor extends its tracks window by window."""
    session, model = register(store, "built", method={"window_seconds": 4, "keyframes": 2})
    model.unsure_of = {"car"}
    session.run()
    session.answer(session.questions()[0].id, "yes", supervisor="editor")
    edit(session, {"op": "split", "entity": "e1", "frame": 200})


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def killed_while_building(store):
    settings = {"window_seconds": 4, "keyframes": 2}
    session, model = register(store, "killed while building", method=settings)
    model.before_call = lambda probe: probe.views[0].frame > FRAMES / 2 and die()
    session.run()


def killed_while_importing(store):
    """The write that brings the tracks is stored, and the checkpoint after it is not."""
    session, _ = register(store, "killed while importing", "graph.json")
    after_the_next_write(die)
    session.run()


def in_a_process(make, *arguments, exit_code=0):
    """Each starts with an empty cache of replies, so that its model is really asked."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["IMPACT_CYCLE_CACHE"] = cache
        process = multiprocessing.get_context("fork").Process(target=make, args=arguments)
        process.start()
        process.join()
    assert process.exitcode == exit_code, make.__name__


def fill(store):
    for make in (edited_vidor, cvat_with_a_snapshot, built):
        in_a_process(make, store)
    for make in (killed_while_building, killed_while_importing):
        in_a_process(make, store, exit_code=-signal.SIGKILL)


def what_release_1_says(store):
    """This changes the sessions, so it comes after the store has been saved."""
    said = {}
    for name in NAMES:
        session = Session(session_id(name), store)
        if not session.memory.opened:
            said[name] = {"status": session.status().to_json()}
            continue
        said[name] = read_session(session)
        if not name.startswith("killed"):
            last = session.status().revision
            said[name]["undoing"] = graphs_while_undoing(session)
            said[name]["rollbacks"] = {
                revision: graph_after_rollback(session, revision)
                for revision in (1, last // 2, last)
            }
    return json.dumps(said).encode()


def save(name, content):
    (TARGET / f"{name}.xz").write_bytes(lzma.compress(content))


def make_sqlite():
    fill("store")
    with closing(sqlite3.connect("store/store.sqlite")) as connection:
        connection.execute("VACUUM")
    save("store.sqlite", Path("store/store.sqlite").read_bytes())
    shutil.copytree("store/media", TARGET / "media")
    save("sqlite.json", what_release_1_says("store"))


def make_postgres():
    os.environ["IMPACT_CYCLE_MEDIA"] = "media"
    with postgres.running_postgres() as cluster:
        fill(url := cluster.new_database())
        postgres.sql(url, "UPDATE store SET media = '/mnt/media'")
        options = ["--schema=impact_cycle", "--inserts", "--no-owner", "--no-privileges"]
        dump = subprocess.check_output([postgres.programs() / "pg_dump", *options, url])
        # Lines for psql alone, which the tests do without.
        lines = [line for line in dump.splitlines(True) if not line.startswith(b"\\")]
        save("postgres.sql", b"".join(lines))
        for copy in Path("media").glob("*.mp4"):
            assert copy.read_bytes() == (TARGET / "media" / copy.name).read_bytes()
        (mark,) = Path("media").glob(".store-*")
        shutil.copy(mark, TARGET / "media")
        save("postgres.json", what_release_1_says(url))


def store_relative_paths():
    """So that the stores tell nothing of where they were made."""
    ingest, register = opening.ingest, Store.register

    def register_here(store, session, request):
        paths = {key: request[key] and Path(request[key]).name for key in ("video", "graph")}
        register(store, session, request | paths)

    Store.register = register_here
    opening.ingest = lambda *given: ingest(*given).model_copy(update={"source": "street.mp4"})


def write_sources():
    scripted.write_video("street.mp4", (scripted.draw(whole_pixels(f)) for f in range(FRAMES)))
    files = {"vidor.json": vidor_file, "cvat.xml": cvat_file, "graph.json": graph_file}
    for name, text in files.items():
        Path(name).write_text(text())


def main():
    TARGET.mkdir()
    store_relative_paths()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["XDG_DATA_HOME"] = folder
        for make in (write_sources, make_sqlite, make_postgres):
            in_a_process(make)
        # The run that was killed while importing reads them again.
        for name in ("street.mp4", "graph.json"):
            save(name, Path(name).read_bytes())


if __name__ == "__main__":
    main()
