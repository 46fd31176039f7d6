"""A model is recognised by what it is, and keeps the weights that still apply."""

import numpy as np
import pytest

from impact_cycle import Settings
from impact_cycle.agents.method import WEIGHTS
from impact_cycle.backends.local.detector import DEFAULT_DETECTOR
from impact_cycle.backends.local.vision import DEFAULT_MODEL
from impact_cycle.backends.profiles import profile_of, shipped
from impact_cycle.memory.ontology import Ontology

DETR, SMOLVLM = profile_of(DEFAULT_DETECTOR), profile_of(DEFAULT_MODEL)
SHIPPED = Settings().method.weights


def folder_like(profile, path, change=0.0):
    save_file = pytest.importorskip("safetensors.numpy").save_file
    tensors = {n: np.full((2, 2), x + change, np.float32) for n, x in profile.fingerprint.items()}
    path.mkdir()
    save_file(tensors, path / "model.safetensors")
    return str(path)


@pytest.mark.parametrize("profile", shipped().values(), ids=shipped())
def test_the_fingerprint_is_that_of_the_real_model(profile):
    hub = pytest.importorskip("huggingface_hub")
    if not isinstance(file := hub.try_to_load_from_cache(profile.name, "model.safetensors"), str):
        pytest.skip(f"{profile.name} has not been downloaded")
    assert profile_of(file.removesuffix("model.safetensors")) == profile


def test_a_folder_and_another_letter_case_keep_the_whole_fit(tmp_path):
    model, detector = folder_like(SMOLVLM, tmp_path / "a"), folder_like(DETR, tmp_path / "b")
    assert Settings(model=model, detector=detector).method == Settings().method
    assert Settings(detector=DEFAULT_DETECTOR.upper()).method == Settings().method


def test_a_tuned_or_damaged_copy_is_another_model(tmp_path):
    folder = folder_like(DETR, tmp_path / "detr-resnet-50", change=1e-4)
    assert profile_of(folder) is None
    (tmp_path / "detr-resnet-50" / "model.safetensors").write_bytes(b"cut off")
    assert profile_of(folder) is None


def test_hosting_one_verifier_changes_only_its_own_weights():
    method = Settings(global_audit={"backend": "openai"}).method
    assert method.accept_at == Settings().method.accept_at
    assert method.weights == {
        table: row | {"global_audit": WEIGHTS[table]["global_audit"]}
        for table, row in SHIPPED.items()
    }


def test_another_detector_takes_only_the_weights_that_were_fitted_with_detr():
    weights = Settings(detector="someone/other").method.weights
    assert weights == SHIPPED | {table: WEIGHTS[table] for table in DETR.weights}
    assert weights["label"] != WEIGHTS["label"]


def test_detr_keeps_its_own_weights_beside_a_hosted_model():
    row = Settings(backend="openai", detector=DEFAULT_DETECTOR).method.weights
    assert row["exist_with_detector"]["detector"] == SHIPPED["exist_with_detector"]["detector"]
    assert row["exist"]["local_grounding"] == WEIGHTS["exist"]["local_grounding"]
    assert Settings(backend="openai").method.weights == WEIGHTS


def test_detr_knows_cocos_labels():
    assert DETR.labels == Ontology.built_in("coco").labels
