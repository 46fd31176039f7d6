"""`eval --tracks` and the fit, on a small video and with no model."""

import json
import shutil

import pytest

from impact_cycle import InputError, Settings
from impact_cycle.agents.evidence.tracks.weights import fitted
from impact_cycle.evals.cases import find_cases
from impact_cycle.evals.tracks import experiment, lessons, trials
from impact_cycle.evals.tracks.editing import edited, graph_of
from impact_cycle.evals.tracks.fitting import fit
from impact_cycle.graph_flow.nodes import silent
from impact_cycle.memory.scene import SceneGraph
from tests.agents.tracks.conftest import walkers_video  # noqa: F401
from tests.agents.tracks.test_identity import ERRORS
from tests.agents.tracks.walkers import truth


@pytest.fixture
def folder(walkers_video, tmp_path):  # noqa: F811
    (folder := tmp_path / "data").mkdir()
    shutil.copy(walkers_video, folder)
    for name, paths in {"": truth(), ".<vendor>": edited(truth(), ERRORS["swap"])}.items():
        graph = graph_of(paths, SceneGraph(entities=()))
        (folder / f"walkers{name}.graph.json").write_text(graph.model_dump_json())
    return folder


def evaluate(folder, **options):
    out, settings = folder.parent / "out", Settings(backend="none")
    return experiment.evaluate_tracks([folder], out, settings, out / "cache", silent, **options)


def test_a_vendors_file_is_scored_before_and_after_the_oracle(folder, monkeypatch):
    monkeypatch.setattr(experiment, "ROUNDS", 1)
    results = evaluate(folder, compare=False)
    (vendor,), (planted,) = results.of("given"), results.of("planted")
    assert (vendor.before.switches, len(vendor.asked), vendor.changed_unasked) == (2, 3, False)
    assert [point.idf1 for _, point in vendor.curve] == [vendor.before.idf1, 1, 1, 1]
    assert len(planted.gone) == 1 and len(planted.asked) <= 3
    written = json.loads((folder.parent / "out" / "results.json").read_text())
    assert written["tables"][0][-1][-2:] == ["100%", "100%"]
    assert "walkers.&lt;vendor&gt;" in (folder.parent / "out" / "report.html").read_text()
    assert evaluate(folder, compare=False) == results


def test_one_video_is_too_few_to_hold_one_out(folder):
    with pytest.raises(InputError, match="--hold-out needs 3 videos"):
        evaluate(folder, hold_out=True)


def test_the_fit_gives_the_weights_that_the_check_reads(folder):
    weights = fit(lessons.lessons_of(trials.Clip(find_cases([folder])[0]), silent))
    assert {m: set(w) for m, w in weights.items()} == {m: set(w) for m, w in fitted().items()}
    assert weights["cut"]["colours_distance"] > 0 > weights["fit"]["miss"]
