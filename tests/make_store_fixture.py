"""Makes the store that every later release must open: `python -m tests.make_store_fixture`.

Once a format version is released its fixture never changes. A new version gets a new folder.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import chdir, closing
from pathlib import Path
from typing import get_args
from unittest.mock import patch

from impact_cycle import Session, Settings
from impact_cycle.graph_flow import first_write as opening
from impact_cycle.graph_flow import models
from impact_cycle.memory.operations import Operation
from impact_cycle.memory.state import VERSION
from impact_cycle.storage.store import Store
from tests.support import annotated, scripted

FIXTURE = Path(__file__).parent / "stores" / "1"
EDITS = [
    {"op": "accept", "claim": "c1"},
    {"op": "lock", "claim": "c3"},
    {"op": "unlock", "claim": "c3"},
    {"op": "rewrite", "claim": "c2", "value": "rider", "new": True},
    {"op": "undo"},
    {"op": "add_entity", "label": "dog", "boxes": [{"frame": 5, "box": [5, 5, 40, 30]}]},
    {"op": "add_attribute", "entity": "e1", "name": "mood", "value": "calm", "new": True},
    {"op": "add_relation", "subject": "e1", "predicate": "watch", "object": "0", "new": True},
    {"op": "set_box", "entity": "7", "frame": 3, "box": [26, 100, 86, 161]},
    {"op": "remove_box", "entity": "7", "frame": 4},
    {"op": "set_span", "relation": "r1", "start": 1, "end": 8},
    {"op": "reverse", "relation": "r2"},
    {"op": "split", "entity": "7", "frame": 6},
    {"op": "merge", "entity": "e2", "into": "7"},
    {"op": "reject", "claim": "c8"},
    {"op": "configure", "settings": {"method": {"keyframes": 4}}},
]


def snapshot(session):
    """What a user can read of a session, leaving out sentences that a release may word anew."""
    (vidor,) = session.export("vidor").files.values()
    fields = {"session", "state", "revision", "claims", "questions", "probes", "model_calls"}
    return {
        "status": session.status().model_dump(mode="json", include=fields),
        "graph": session.graph().to_json(),
        "vidor": json.loads(vidor),
        "questions": [[q.id, q.claim, list(q.options)] for q in session.questions()],
        "log": [entry.model_dump(mode="json", exclude_none=True) for entry in session.log()],
    }


def street_as_vidor():
    """With the car called a bus."""

    def boxes(frame):
        things = scripted.street(frame)
        corners = ("xmin", "ymin", "xmax", "ymax")
        return [
            {"tid": tid, "bbox": dict(zip(corners, things[name], strict=True)), "generated": 1}
            for tid, name in ((0, "person"), (7, "bicycle"), (9, "car"))
        ]

    objects = [{"tid": t, "category": c} for t, c in ((0, "person"), (7, "bicycle"), (9, "bus"))]
    trajectories = [boxes(frame) for frame in range(10)]
    return annotated.vidor() | {"subject/objects": objects, "trajectories": trajectories}


def begin(store, name, model, graph=None):
    key = f"00000000-0000-4000-8000-{name:012}"
    store.register(key, {"video": "street.mp4", "graph": graph, "settings": Settings().to_json()})
    session = Session(key, store)
    models.LocalVisionModel = lambda *_: model
    session.run()
    return session


def make(store):
    scripted.write_video("street.mp4", (scripted.draw(scripted.street(f)) for f in range(50)))
    annotated.saved(Path("street.json"), street_as_vidor())
    models.LocalDetector = lambda *_: scripted.ScriptedDetector()
    done = begin(store, 1, scripted.ScriptedModel(), "street.json")
    for edit in EDITS:
        done.apply(edit, supervisor="editor")
    revision = done.status().revision
    done.apply({"op": "reject", "claim": "c5"}, supervisor="editor")
    done.apply({"op": "rollback", "revision": revision}, supervisor="editor")
    while questions := done.questions():
        done.answer(questions[0].id, "yes", supervisor="editor")

    unsure = scripted.ScriptedModel()
    unsure.unsure_of = {"car"}
    waiting = begin(store, 2, unsure)
    waiting.answer(waiting.questions()[0].id, "yes", supervisor="editor")
    return {"done": done, "waiting": waiting}


def main():
    assert VERSION == 1, "the fixture of a released version is never made again"
    ingest, register = opening.ingest, Store.register

    # With relative paths, so that the store tells nothing of where it was made.
    def register_here(store, session, request):
        paths = {key: request[key] and Path(request[key]).name for key in ("video", "graph")}
        register(store, session, request | paths)

    def ingest_here(*arguments):
        return ingest(*arguments).model_copy(update={"source": "street.mp4"})

    shutil.rmtree(FIXTURE, ignore_errors=True)
    (FIXTURE / "store").mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        store, used = Store("store"), set()
        with (
            patch.object(opening, "ingest", ingest_here),
            patch.object(Store, "register", register_here),
        ):
            for state, session in make(store).items():
                assert session.status().state == state
                used |= {entry.operation for entry in session.log()}
                (FIXTURE / f"{state}.json").write_text(json.dumps(snapshot(session)) + "\n")
        with closing(sqlite3.connect(store.folder / "store.sqlite")) as connection:
            connection.execute("VACUUM")
        shutil.copy(store.folder / "store.sqlite", FIXTURE / "store")
        shutil.copytree(store.folder / "media", FIXTURE / "store" / "media")
    known = {kind.model_fields["op"].default for kind in get_args(get_args(Operation)[0])}
    print("Operations that it does not hold:", ", ".join(sorted(known - used)) or "none")


if __name__ == "__main__":
    main()
