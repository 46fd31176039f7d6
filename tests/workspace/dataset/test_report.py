import os
from random import Random

import pytest

from impact_cycle import InputError, Session, Workspace
from impact_cycle.workspace import sheet_of
from impact_cycle.workspace.successors import supersede
from tests.support.grid import label, to, verdicts


def forget_index(session):
    for table in ("indexed_sessions", "indexed_claims"):
        session.store.execute(f"DELETE FROM {table}")


def test_every_figure_leads_to_the_claims_that_it_counts(
    either_store, streets, dataset, monkeypatch
):
    dataset.settle(
        verdicts(dataset.grid({"value": "car"}), bicycle=to("bicycle")), supervisor="Ada"
    )
    ride = streets[0].memory.claim_of("rel", "r1").id
    streets[0].apply({"op": "reject", "claim": ride}, supervisor="Bo")
    expected = sum(session.status().expected_errors for session in streets)

    monkeypatch.setattr(Session, "latest", None)  # No session is opened.
    report = Workspace().dataset.report()
    assert (report.videos, report.total.claims, report.total.found) == (2, 18, 2)
    assert report.total.expected_errors == expected == 5.5
    assert [(v.session, v.expected_errors) for v in report.worst] == [
        (streets[0].id, 3.0),
        (streets[1].id, 2.5),
    ]
    assert [(c.given, c.actual, c.corrected) for c in report.confusions] == [("car", "bicycle", 1)]
    assert {t.name: t.states for t in report.deciders} == {
        "human:Ada": {"accepted": 5, "corrected": 1},
        "human:Bo": {"rejected": 1},
    }
    ends = [(p.decisions, p.found, p.expected_errors) for p in report.progress]
    assert (ends[0], ends[-1]) == ((0, 0, 9.0), (7, 2, 5.5))
    assert [gap.why[:8] for gap in report.unchecked] == ["no model", "no track"]

    sheet = sheet_of(report)
    cells = [*sheet.figures, *(c for table in sheet.tables for row in table.rows for c in row)]
    figures = {(c.text, c.claims) for c in cells if c.claims and c.text.isdigit()}
    assert len(figures) > 30
    assert all(dataset.claims(claims, 0).total == int(text) for text, claims in figures)
    assert dataset.claims({"gap": report.unchecked[0].why}).total == 18


def test_the_index_that_is_kept_equals_one_made_anew(streets, dataset):
    session, random = streets[1], Random(0)
    edits = [
        {"op": "rewrite", "claim": label(session, "bicycle").id, "value": "bus"},
        {"op": "reject", "claim": session.memory.claim_of("exist", "person").id},
        {"op": "accept", "claim": session.memory.claim_of("exist", "person").id},
        {"op": "add_entity", "label": "dog", "frame": 3, "box": [1, 1, 30, 30]},
        {"op": "split", "entity": "car", "frame": 20},
        {"op": "merge", "entity": "bicycle", "into": "car"},
        {"op": "reverse", "relation": "r1"},
        {"op": "rename_class", "old": "car", "new": "auto"},
        *[{"op": "undo"}] * 3,
    ]

    def rows():
        found = dataset.claims(limit=1000).claims
        report = dataset.report().model_dump(exclude={"made"})
        return [claim.model_dump(exclude={"revision"}) for claim in found], report

    made = 0
    for edit in random.choices(edits, k=25):
        try:
            session.apply(edit)
        except InputError:
            continue
        kept, made = rows(), made + 1
        forget_index(session)
        assert rows() == kept, edit
    assert made > 10


def test_deleted_and_superseded_sessions_leave_the_figures(streets, dataset):
    supersede(streets[0].store, [streets[0].id], streets[1].id)
    report = dataset.report()
    assert report.videos == 1 and report.unchecked[-1].why.startswith("left out")
    streets[1].delete()
    assert [video.session for video in dataset.report().worst] == [streets[0].id]


def test_an_older_store_is_indexed_in_steps(streets, dataset):
    forget_index(streets[0])
    assert [dataset.report(patience=0).unread for _ in range(2)] == [1, 0]


@pytest.mark.skipif(os.geteuid() == 0, reason="root can write anywhere")
def test_a_read_only_store_without_an_index_has_a_report(streets, store):
    forget_index(streets[0])
    (store / "store.sqlite").chmod(0o444)
    assert Workspace().dataset.report().total.claims == 18


def test_the_spot_check_counts_answers_in_the_order_drawn(either_store, streets, dataset):
    drawn = dataset.draw_sample(6)
    assert (drawn.population, drawn.open, drawn.upper_bound) == (18, 6, None)
    first, *others = verdicts(dataset.grid(only=drawn.waiting))
    for other in others:  # Not as a page, on which a label would also confirm the first's object.
        Session(other["session"]).apply({"op": "accept", "claim": other["claim"]})
    assert dataset.spot_check().answered == 0
    session = Session(first["session"])
    session.apply({"op": "accept", "claim": first["claim"]})
    check = dataset.spot_check()
    assert (check.answered, check.wrong, check.upper_bound) == (6, 0, 0.393)
    session.apply({"op": "reject", "claim": first["claim"]})
    assert dataset.spot_check().wrong >= 1


def test_the_commands_print_and_write_it(streets, dataset, cli, tmp_path):
    dataset.rename_class("car", "</script><b>car")
    assert "18 claims in 2 videos" in cli("report").out
    assert cli("report", "-o", tmp_path / "r.html").code == 0
    assert "<b>car" not in (tmp_path / "r.html").read_text()
    assert cli("find", "--kind", "label", "--class", "person", "--json").json()["total"] == 2
    assert cli("find", "--state", "fine").code == 2
    assert cli("spot-check", "--all", "--size", "4", "--json").json()["open"] == 4
    assert "4 claims drawn at random" in cli("spot-check", "--all").out
    assert "4 claims drawn at random" in cli("report").out
