"""The exports that tell what happened: the report, the table of claims and the memory."""

import base64
import csv
import io
import json
import re

import cv2
import numpy as np
import pytest

from impact_cycle import edits
from impact_cycle.memory import operations as ops
from impact_cycle.memory.coverage import Coverage
from impact_cycle.workspace.export import export
from tests.memory.test_decisions_kept import edited
from tests.memory.test_doubts import ROLE, report
from tests.support.memories import after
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


def test_after_a_roll_back_the_decision_that_stands_is_told_in_the_words_of_its_time(waiting):
    waiting.apply({"op": "reject", "claim": "c9"}, supervisor="first")
    kept = waiting.apply(
        {"op": "rewrite", "claim": "c6", "value": "bus"}, supervisor="first"
    ).revision
    waiting.apply({"op": "accept", "claim": "c9"}, supervisor="second")
    waiting.apply({"op": "rollback", "revision": kept}, supervisor="third")
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(content(waiting, "csv")))}
    assert [rows[key]["decided_by"] for key in ("c9", "c6", "c1")] == ["human:first"] * 2 + [""]
    relation = sections(waiting)[0][-1]
    assert "rejected by human:first" in relation and "third" not in relation
    assert re.search(r"first</b>: reject “[^”]*the car car”", relation)
    assert re.search(r"second</b>: accept[^<]*, since undone", relation)


def test_a_doubt_is_told_with_its_pictures_and_what_its_answers_do(waiting, tmp_path):
    memory = waiting.memory
    person, car = (memory.entities[key].box_at(13) for key in ("person", "car"))
    fit = ops.ProposeClaim(
        kind="box",
        start=12,
        end=14,
        sightings=[{"entity": "car", "frame": 13, "box": car}],
        repairs={"no": [ops.SetBoxes(entity="car", boxes=[{"frame": 13, "box": person}])]},
    )
    same = ops.ProposeClaim(
        kind="identity",
        start=13,
        end=14,
        sightings=[{"entity": key, "frame": 13, "box": car} for key in ("person", "bicycle")],
        repairs={"yes": [ops.Merge(entity="bicycle", into="person")]},
    )
    missing = ops.ProposeClaim(
        kind="missing",
        value="dog",
        start=13,
        end=13,
        sightings=[{"entity": None, "frame": 13, "box": car}],
        repairs={"yes": [ops.AddEntity(label="dog", boxes=[{"frame": 13, "box": car}])]},
    )
    covered = ops.Cover(coverage=Coverage(check="sloppy boxes", spans=[(0, 49)]))
    memory = after(memory, ROLE, *report(memory, fit, same, missing), covered)
    memory = after(memory, "arbitration", ops.Escalate(claim=fit.claim, priority=1))
    memory = edited(memory, edits.Answer(question=f"q-{fit.claim}", value="no"))
    page, table = (
        b"".join(
            export(memory, waiting.store.working_copy(waiting.id), format).files.values()
        ).decode()
        for format in ("report", "csv")
    )
    for said in (
        "Checked for sloppy boxes on frames 0 to 49",
        "answered no, which gives car the suggested boxes",
        "frame 13, 0.5 s; given red, suggested blue",
        "frame 13, 0.5 s; 1: bicycle",
        "<b>yes</b> joins bicycle to person",
        "A dog is in the suggested box on frame 13",
    ):
        assert said in page
    assert "drawn over" not in page
    rows = {row["type"]: row for row in csv.DictReader(io.StringIO(table))}
    assert [
        rows["identity"][name] for name in ("subject", "object", "start", "end", "repairs")
    ] == [*("person", "bicycle", "13", "14", "yes joins bicycle to person")]
