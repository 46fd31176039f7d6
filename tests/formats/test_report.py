"""The exports that tell what happened: the report, the table of claims and the memory."""

import base64
import csv
import io
import json
import re

import cv2
import numpy as np
import pytest

from tests.support.scripted import street_graph, thing_in


def content(session, format):
    (data,) = session.export(format).files.values()
    return data.decode("utf-8-sig")


def sections(session):
    """The report's cards of what was changed, and of what is suspect."""
    _, changed, suspect, *_ = content(session, "report").split("<h2")
    return [part.split("<article>")[1:] for part in (changed, suspect)]


@pytest.fixture
def corrected(world, start):
    session = start(street_graph(car="bus"))
    session.apply({"op": "reject", "claim": "c9", "reason": "it is parked"}, supervisor="editor")
    return session


def test_the_report_tells_what_changed_by_whom_and_why(corrected):
    (label, relation), suspect = sections(corrected)
    for said in ("bus → car", "<b>arbitration</b>: rewrite", "local grounding"):
        assert said in label
    assert "removed" in relation and "<b>human:editor</b>: reject (it is parked)" in relation
    assert suspect == []
    jpeg = base64.b64decode(re.search(r'base64,([^"]+)', label)[1])
    picture = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
    height, width = picture.shape[:2]
    assert thing_in(picture, (width * 0.5, height * 0.5, width * 0.7, height * 0.7)) == "car"


def test_the_report_shows_new_and_redrawn_things_and_forgets_what_was_undone(waiting):
    assert [len(cards) for cards in sections(waiting)] == [0, 9]
    waiting.apply({"op": "set_box", "entity": "car", "frame": 25, "box": [1, 2, 30, 40]})
    waiting.apply({"op": "add_entity", "label": "dog"})
    waiting.apply({"op": "reject", "claim": "c1"})
    waiting.apply({"op": "undo"})
    redrawn, added = sections(waiting)[0]
    assert "box changed on frame 25" in redrawn and "frame 25, 1.0 s" in redrawn
    assert "added" in added


def test_the_report_stands_alone_and_a_label_stays_text(start, street_video):
    page = content(start(street_graph(car='"><script>x</script>'), backend="none"), "report")
    assert "<script" not in page and "&lt;script&gt;" in page
    assert all(
        link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', page)
    )
    assert str(street_video.parent) not in page


def test_the_table_has_a_row_for_each_claim(corrected):
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(content(corrected, "csv")))}
    assert list(rows) == list(corrected.memory.claims)
    assert [rows["c6"][name] for name in ("first_value", "value", "decided_by")] == [
        "bus",
        "car",
        "arbitration",
    ]
    assert [rows["c9"][name] for name in ("status", "subject", "end", "decided_by")] == [
        "rejected",
        "bicycle",
        "49",
        "human:editor",
    ]


def test_a_label_is_no_formula_in_a_spreadsheet(start):
    table = content(start(street_graph(car='=cmd|"é",x'), backend="none"), "csv")
    assert list(csv.DictReader(io.StringIO(table)))[5]["value"] == '\'=cmd|"é",x'


def test_the_memory_comes_with_its_provenance(corrected):
    memory = json.loads(content(corrected, "memory"))
    assert memory["provenance"] == [entry.to_json() for entry in corrected.log()]
    assert ["c5", "c6"] in memory["dependencies"] and memory["claims"][5]["evidence"]
    assert memory["graph"] == json.loads(content(corrected, "json"))
