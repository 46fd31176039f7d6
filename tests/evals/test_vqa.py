from types import SimpleNamespace

from impact_cycle.evals.cases import Case
from impact_cycle.evals.vqa_oracle import Oracle
from impact_cycle.memory.scene import SceneGraph
from tests.support.park import park
from tests.support.scripted import street_graph, write_json


def test_the_report_has_five_columns(cli, world, street_video, tmp_path):
    (folder := tmp_path / "videos").mkdir()
    (folder / "street.mp4").write_bytes(street_video.read_bytes())
    qa = [
        {"question": "what does the person ride?", "answer": "bicycle"},
        {"question": "What colour is the car?", "answer": "Blue.", "options": ["Red.", "Blue."]}
        | {"start": 0, "end": 20},
        {"question": "What next?", "answer": "b", "options": ["a", "b"], "type": "Prediction"},
    ]
    write_json(folder / "street.graph.json", street_graph() | {"qa": qa})
    found = cli("eval", folder, "--vqa", "-o", tmp_path / "out", "--json").json()
    row = found["videos"]["videos/street"]
    assert {column: (cell["value"], cell["n"]) for column, cell in row.items()} == {
        "no graph": (0, 2),
        **dict.fromkeys(["initial", "verified", "corrected", "true graph"], (1, 2)),
    }
    assert found["gain"]["corrected"]["value"] == 1
    assert found["answered_by"]["true graph"] == {"memory": [2, 2]}
    assert found["asked"] <= found["claims"] / 5


def test_the_oracle_says_only_what_the_labels_do():
    things = {"e1": "adult", "e2": "bicycle", "e3": "dog"}
    memory = park(
        {id: (label, 0, 20, None) for id, label in things.items()},
        [("e1", "ride", "e2", 2, 8), ("e1", "ride", "e2", 15, 18), ("e1", "push", "e2", 2, 8)],
    )
    ride = {"id": "r", "subject": "a", "predicate": "ride", "object": "b", "start": 0, "end": 90}
    entities = [{"id": "a", "label": "child"}, {"id": "b", "label": "bicycle"}]
    case = Case(None, SceneGraph(entities=entities, relations=[ride]), complete=True)
    oracle = Oracle.after(
        SimpleNamespace(judge=SimpleNamespace(case=case, twins={}), verified=memory)
    )

    def verdicts(type_, keys):
        return [oracle.is_right(memory.claim_of(type_, key)) for key in keys]

    assert verdicts("exist", things) == [True, True, False]
    assert verdicts("label", things) == [False, True, False]
    assert verdicts("rel", ["r1", "r2", "r3"]) == [True, None, None]
