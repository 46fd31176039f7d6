import json
import math
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from impact_cycle import InputError
from impact_cycle.agents.fusion.dossier import Dossier
from impact_cycle.agents.method import Method
from impact_cycle.backends.protocols import Detection
from impact_cycle.evals import supervisors
from impact_cycle.evals.calibration import _thresholds, calibrate
from impact_cycle.evals.cases import Case, find_cases
from impact_cycle.evals.examples import Example
from impact_cycle.evals.matching import identity_errors
from impact_cycle.evals.metrics import auc, calibration_error, summarise
from impact_cycle.evals.scorecard import Scorecard, count_graph
from impact_cycle.evals.seeding import seed_errors
from impact_cycle.graph_flow.settings_sources import load_settings
from impact_cycle.memory.claims import Claim
from impact_cycle.memory.ontology import Ontology
from impact_cycle.memory.scene import SceneGraph
from impact_cycle.video.pictures import to_jpeg
from tests.support.memories import evidence
from tests.support.scripted import HEIGHT, WIDTH, draw, street, street_graph, write_json

COCO = Ontology.built_in("coco")
KINDS = ("labels", "relations", "attributes", "phantoms")
SIZE = {"video": {"width": WIDTH, "height": HEIGHT, "frames": 50}}
STREET = Case(Path("street.mp4"), SceneGraph.model_validate(street_graph() | SIZE), complete=True)


def graph(*entities, relations=()):
    return SceneGraph(
        entities=[
            {"id": key, "label": label, "boxes": [{"frame": f, "box": b} for f, b in boxes.items()]}
            for key, label, boxes in entities
        ],
        relations=[
            {"id": f"r{i}", "subject": s, "predicate": p, "object": o, "start": 0, "end": 0}
            for i, (s, p, o) in enumerate(relations)
        ],
    )


A, B, C, D = ((x, 0, x + 50, 50) for x in (0, 100, 200, 300))
TINY = (400, 0, 410, 10)


def test_structural_metrics_worked_by_hand():
    truth = graph(
        ("a", "dog", {0: A}),
        ("b", "cat", {0: B}),
        ("c", "car", {0: C}),
        ("t", "cup", {0: TINY}),
        relations=[("a", "look_at", "b"), ("a", "next_to", "c")],
    )
    found = graph(
        ("1", "dog", {0: A}),
        ("2", "dog", {0: B}),
        ("3", "bus", {0: D}),
        ("4", "dog", {0: A}),
        ("5", "vase", {0: TINY}),
        relations=[("1", "watch", "2"), ("1", "behind", "2")],
    )
    metrics = summarise([Scorecard(count_graph(Case(Path(), truth, True), found, "large"))])
    assert metrics["entity accuracy"].value == 1 / 4
    assert metrics["entity recall"].value == approx(1 / 3, abs=1e-4)
    assert metrics["entity F1"].value == approx(2 / 7, abs=1e-4)
    assert metrics["relation recall"].value == 1 / 2
    # One relabelling, two deletions, one entity and one relation to add; "behind" is not judged.
    assert metrics["GED"].value == 5 / (4 + 3 + 2 + 1)


def test_identity_errors():
    truth = graph(("a", "dog", {0: A, 1: A}), ("b", "dog", {0: B, 1: B}))
    assert identity_errors(truth.entities, truth.entities) == (0, 0, 2)
    split = graph(("1", "dog", {0: A}), ("2", "dog", {1: A}))
    assert identity_errors(split.entities, truth.entities) == (1, 0, 1)
    assert identity_errors(graph(("1", "dog", {0: A, 1: B})).entities, truth.entities) == (0, 1, 2)


def test_ranking_metrics_worked_by_hand():
    assert auc([(0.9, True), (0.5, True), (0.5, False), (0.1, False)]) == 3.5 / 4
    assert math.isnan(auc([(0.9, True)]))
    assert calibration_error([(0.95, True), (0.95, False), (0.25, False)]) == approx(1.15 / 3)


def test_an_interval_comes_from_resampling_cases():
    cards = [Scorecard(Counter({"entities": 10, "right entities": n})) for n in (2, 8) * 10]
    found = summarise(cards)["entity accuracy"]
    assert (found.value, found.n) == (0.5, 200)
    assert (found.low, found.high) == approx((0.37, 0.63), abs=0.04)


@given(st.integers(0, 1000))
def test_a_fifth_is_seeded_and_each_error_differs_from_the_truth(seed):
    seeded = seed_errors([STREET] * 10, COCO, KINDS, seed)
    kinds = Counter(type_ for one in seeded for type_, _, _ in one.errors)
    assert (kinds["label"], kinds["rel"], kinds["attr"]) == (6, 4, 2)
    for one in seeded:
        spoiled = {about for _, about, _ in one.errors}
        truth = {part.id: part for part in STREET.truth.entities + STREET.truth.relations}
        for key, part in (one.entities | one.relations).items():
            assert (part != truth.get(key)) == (key in spoiled)
        # Whoever rides a bicycle also holds it and sits on it.
        assert one.relations["r1"].predicate not in ("hold", "sit_on", "on", "look_at", "above")
        assert one.entities["car"].label in COCO.groups["vehicle"]
    alone = seed_errors([STREET] * 10, COCO, ["relations"], seed)
    assert [one.relations for one in alone] == [one.relations for one in seeded]


@pytest.fixture
def labelled(tmp_path):
    folder = tmp_path / "labelled"
    folder.mkdir()
    for frame in (0, 10, 20, 30):
        truth = street_graph()
        for entity in truth["entities"]:
            entity["boxes"] = [{"frame": 0, "box": street(frame)[entity["id"]]}]
        truth["relations"] = [relation | {"end": 0} for relation in truth["relations"]]
        (folder / f"<{frame}>.jpg").write_bytes(to_jpeg(draw(street(frame))))
        write_json(folder / f"<{frame}>.graph.json", truth | {"complete": ["entities"]})
    return folder


def values(stage):
    return {name: estimate["value"] for name, estimate in stage.items()}


def test_a_model_that_is_always_right_mends_every_seeded_error(cli, world, labelled, tmp_path):
    arguments = "eval", labelled, "-o", tmp_path / "out", "--start", "both", "--json"
    results = cli(*arguments).json()
    found = results["starts"]["both"]
    initial, verified = (values(found["stages"][stage]) for stage in ("initial", "verified"))
    assert (initial["entity accuracy"], verified["entity accuracy"]) == (approx(10 / 12, 1e-3), 1)
    assert (verified["errors fixed"], verified["errors introduced"]) == (1, 0)
    assert (verified["label rewrites right"], verified["relation AUC"]) == (1, 1)
    assert (len(found["variants"]), found["errors_left"]["random"][0]) == (4, 4)
    assert json.loads((tmp_path / "out" / "results.json").read_text()) == results

    calls = len(world.model.asked)
    assert cli(*arguments).json() == results
    assert len(world.model.asked) == calls


def test_the_oracle_mends_what_a_blind_model_cannot(cli, world, labelled, tmp_path, monkeypatch):
    monkeypatch.setitem(supervisors.ERROR_RATES, "fallible", 0.5)
    world.model.unsure_of = {"car", "bicycle"}
    options = "--start", "labels", "--no-compare", "--ask", "1", "--json"
    stages = cli("eval", labelled, "-o", tmp_path, *options).json()["starts"]["labels"]["stages"]
    assert values(stages["verified"])["errors fixed"] == 0
    assert values(stages["oracle"])["wrong labels put right"] == 1
    assert values(stages["oracle"])["errors introduced"] == 0
    assert values(stages["fallible"])["errors introduced"] > 0


def test_the_constructors_graph_and_its_report(cli, world, labelled, tmp_path):
    world.detector.mistakes = {"car": "bus"}
    for truth in labelled.glob("*.graph.json"):
        truth.write_text(truth.read_text().replace('"label": "person"', '"label": "dog"'))
    result = cli("eval", labelled, "-o", tmp_path, "--start", "constructor", "--no-compare")
    assert "report.html" in result.out
    stages = json.loads((tmp_path / "results.json").read_text())["starts"]["constructor"]["stages"]
    accuracies = [values(stage)["entity accuracy"] for stage in stages.values()][:3]
    assert accuracies == approx([1 / 3, 1 / 3, 2 / 3], abs=1e-3)
    page = (tmp_path / "report.html").read_text()
    assert "accepted, but labelled dog" in page and "data:image/jpeg" in page
    assert "&lt;0&gt;.jpg" in page and "<0>" not in page


def test_a_rejected_entity_still_counts_among_the_examples(cli, world, labelled, tmp_path):
    world.detector.phantoms = [Detection(label="car", score=0.6, box=(150, 5, 200, 40))]
    for truth in labelled.glob("*.graph.json"):
        graph = json.loads(truth.read_text())
        boxes = [{"frame": 0, "box": [150, 5, 200, 40]}]
        graph["entities"].append({"id": "unseen", "label": "car", "boxes": boxes})
        write_json(truth, graph)
    options = "--start", "constructor", "--no-compare", "--json"
    stages = cli("eval", labelled, "-o", tmp_path, *options).json()["starts"]["constructor"][
        "stages"
    ]
    assert values(stages["verified"])["entity recall"] == 3 / 4


def test_a_video_is_asked_questions_and_edited(cli, world, street_video, tmp_path):
    folder = tmp_path / "videos"
    folder.mkdir()
    (folder / "street.mp4").write_bytes(street_video.read_bytes())
    qa = [
        {"question": "what does the person ride?", "answer": "bicycle"},
        {"question": "why does he ride?", "answer": "he is late"},
    ]
    write_json(folder / "street.graph.json", street_graph() | SIZE | {"qa": qa})
    options = "--start", "constructor", "--no-compare", "--json"
    found = cli("eval", folder, "-o", tmp_path, *options).json()["starts"]["constructor"]
    verified = values(found["stages"]["verified"])
    assert found["stages"]["verified"]["VQA, no graph"]["n"] == 1
    assert (verified["VQA, no graph"], verified["VQA, verified graph"]) == (0, 1)
    assert 0 < verified["probes per edit"] < verified["probes per full rerun"] / 3
    assert (verified["splits per object"], verified["merges per object"]) == (0, 0)


def test_a_folder_without_ground_truth_is_named(cli, tmp_path):
    result = cli("eval", tmp_path, "-o", tmp_path / "out")
    assert result.code == 2 and "NAME.graph.json" in result.err


def test_calibration_learns_whom_to_believe():
    claim = Claim(id="c1", type="rel", about="r1", value="ride")
    examples = [
        Example(
            Dossier(
                claim,
                (
                    evidence(claim, "local_grounding", support=0.9 if coin else 0.1),
                    evidence(claim, "global_audit", support=0.7 if right else 0.3),
                ),
                ("ride",),
            ),
            right,
            ("ride",) * right,
        )
        for right in (True, False)
        for coin in (True, False) * 25
    ]
    fitted = calibrate(examples, Method(), ask_share=0.1)
    assert (
        fitted.weights["rel"].get("local_grounding", 0)
        < 0.3
        < 2
        < fitted.weights["rel"]["global_audit"]
    )
    assert all((x.fused(fitted).belief > 0.5) == x.right for x in examples)
    assert fitted.weights["label"] == Method().weights["label"]
    with pytest.raises(InputError, match="too little"):
        calibrate(examples[:20], Method(), ask_share=0.1)


def test_calibrate_fits_to_a_stores_answers_and_writes_a_settings_file(cli, world, start, tmp_path):
    assert "too little" in cli("calibrate", "-o", tmp_path / "fitted.toml").err
    for label in ("bus", "train", "truck", "boat", "airplane"):
        session = start(street_graph(car=label))
        session.apply({"op": "accept", "claim": "c2"})
        session.apply({"op": "rewrite", "claim": "c6", "value": "car"})
    fitted = cli("calibrate", "-o", tmp_path / "fitted.toml", "--json").json()
    assert fitted["claims"] == 10
    assert (
        load_settings(tmp_path / "fitted.toml").method.to_json()
        == fitted["method"]
        != Method().to_json()
    )


def test_vidor_and_pvsg_are_read_as_published(street_video, tmp_path):
    for name in ("video/0001/123.mp4", "video/0002_456.mp4", "video/unlabelled.mp4"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(street_video.read_bytes())
    box = {"xmin": 1, "ymin": 2, "xmax": 60, "ymax": 70}
    vidor = {
        "video_id": "123",
        "frame_count": 50,
        "fps": 25,
        "width": WIDTH,
        "height": HEIGHT,
        "subject/objects": [{"tid": 0, "category": "child"}],
        "trajectories": [[{"tid": 0, "bbox": box}]],
        "relation_instances": [],
    }
    objects = [{"object_id": 1, "category": "adult"}, {"object_id": 2, "category": "bike"}]
    meta = {"width": WIDTH, "height": HEIGHT, "fps": 5, "num_frames": 10, "duration": 2}
    video = {"video_id": "0002_456", "meta": meta, "objects": objects}
    pvsg = {
        "objects": {},
        "relations": [],
        "data": [video | {"relations": [[1, 2, "riding", [[0, 5]]]]}],
    }
    write_json(tmp_path / "123.json", vidor)
    write_json(tmp_path / "pvsg.json", pvsg)
    found = {c.media.name: [e.label for e in c.truth.entities] for c in find_cases([tmp_path])}
    assert found == {"123.mp4": ["child"], "0002_456.mp4": ["adult", "bike"]}


def rewrites(right, wrong, chance):
    """Wrong labels for which the close look prefers "cat", rightly or not."""
    claim = Claim(id="c1", type="label", about="e1", value="dog")
    seen = evidence(claim, support=1 - chance).model_copy(update={"alternatives": {"cat": chance}})
    truths = ["cat"] * right + ["cow"] * wrong
    dossier = Dossier(claim, (seen,), ("dog", "cat", "cow"), single_valued=True)
    return [Example(dossier, False, (true,), rejectable=False) for true in truths]


def test_a_few_lucky_rewrites_do_not_lower_the_bar():
    method = Method(rewrite_at=0.99)
    assert _thresholds(rewrites(9, 0, 0.999), method, 0.1)["rewrite_at"] == 0.99
    assert _thresholds(rewrites(40, 0, 0.999), method, 0.1)["rewrite_at"] == 0.8
    assert _thresholds(rewrites(40, 4, 0.999), method, 0.1)["rewrite_at"] == 0.99


def test_the_papers_constants_are_fitted_and_written(cli, world, labelled, tmp_path):
    options = labelled, labelled, "--start", "all", "--preset", "paper", "--json"
    fitted = cli("calibrate", *options, "-o", tmp_path / "paper.toml").json()["method"]
    # This model is never wrong, so a belief should be as near to its votes as can be.
    assert (fitted["fusion"], fitted["epsilon"]) == ("votes", 0.01)
    assert load_settings(tmp_path / "paper.toml").method.to_json() == fitted
