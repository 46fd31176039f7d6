"""What a user can read of a session. It uses only public names, so every release can run it."""

import csv
import io
import json
from xml.etree import ElementTree

from impact_cycle import InputError

FORMATS = ("json", "vidor", "pvsg", "cvat", "label-studio", "coco", "csv", "memory", "keyframes")


def read_session(session):
    return {
        "status": session.status().to_json(),
        "settings": session.settings.to_json(),
        "graph": session.graph().to_json(),
        "questions": [question.to_json() for question in session.questions()],
        "log": [entry.model_dump(mode="json", exclude_none=True) for entry in session.log()],
        "exports": {format: read_export(session, format) for format in FORMATS},
    }


def read_export(session, format):
    return {name: _parsed(name, content) for name, content in session.export(format).files.items()}


def graphs_while_undoing(session):
    """Undoes every edit, and lets no agent work in between."""
    graphs = []
    while True:
        try:
            session.apply({"op": "undo"}, wait=False)
        except InputError as error:
            assert "nothing to undo" in str(error)
            return graphs
        graphs.append(session.graph().to_json())


def graph_after_rollback(session, revision):
    session.apply({"op": "rollback", "revision": revision}, wait=False)
    return session.graph().to_json()


def _parsed(name, content):
    if name.endswith(".json"):
        return json.loads(content)
    if name.endswith(".xml"):
        return _unfolded(ElementTree.fromstring(content))
    if name.endswith(".csv"):
        return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    return "a picture"  # Its bytes depend on the JPEG library.


def _unfolded(element):
    children = [_unfolded(child) for child in element]
    attributes = {f"@{name}": value for name, value in element.attrib.items()}
    return {"tag": element.tag, "text": (element.text or "").strip(), "in": children} | attributes
