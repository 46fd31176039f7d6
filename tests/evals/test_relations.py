import shutil
from collections import Counter
from random import Random

from impact_cycle import Settings
from impact_cycle.evals.relations.experiment import evaluate_relations, figures
from impact_cycle.evals.relations.moving import moved_spans, span_iou
from impact_cycle.memory.scene import SceneGraph
from tests.support.scripted import street_graph, write_json


def test_a_fifth_of_the_spans_are_moved_by_half_or_more():
    graph = street_graph()
    ride = graph["relations"][0]
    graph["relations"] = [ride | {"id": f"r{n}", "start": n, "end": n + 19} for n in range(20)]
    truth = SceneGraph.model_validate(graph)
    true = {relation.id: relation for relation in truth.relations}
    moved = moved_spans(truth, true, 50, Random(0), snapped=False)
    assert len(moved) == 4
    assert all(span_iou(wrong, true[key]) <= 1 / 3 for key, wrong in moved.items())


def test_balanced_accuracy_weighs_both_sides_alike():
    counts = Counter({"held": 90, "held, right": 90, "not held": 10, "not held, right": 5})
    assert figures(counts) == {"held or not, balanced accuracy": 0.75}


def test_the_truths_relations_are_hidden_and_then_looked_for(street_video, tmp_path):
    (folder := tmp_path / "set").mkdir()
    shutil.copy(street_video, folder)
    write_json(folder / "street.graph.json", street_graph())
    settings = Settings(backend="none", method={"check_tracks": False})
    job = [folder], tmp_path / "out", settings, tmp_path / "cache", lambda *_: None
    results = evaluate_relations(*job, trial="extend")
    # The ride is found. Left and right are never proposed beside `next_to`.
    assert (results["all"]["true"], results["figures"]) == (2, {"relation recall": 0.5})
