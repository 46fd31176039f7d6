"""A detector's own words for COCO's classes reach the labels of any ontology."""

import pytest

from impact_cycle.memory.ontology import BUILT_IN, Ontology

RT_DETR = {
    "aeroplane": "airplane",
    "diningtable": "dining table",
    "motorbike": "motorcycle",
    "pottedplant": "potted plant",
    "sofa": "couch",
    "tvmonitor": "tv",
}


@pytest.mark.parametrize("ontology", BUILT_IN)
def test_rt_detrs_words_mean_what_detrs_do(ontology):
    meant = Ontology.built_in(ontology).labels_meant_by
    assert [*map(meant, RT_DETR)] == [*map(meant, RT_DETR.values())]


def test_detrs_words_are_found_in_an_ontology_after_pascal_voc():
    meant = Ontology(labels=tuple(RT_DETR), predicates=()).labels_meant_by
    assert [*map(meant, RT_DETR.values())] == [(label,) for label in RT_DETR]


def test_a_run_keeps_what_is_found_under_such_a_word(world, start):
    world.detector.mistakes = {"car": "tvmonitor"}
    session = start(method={"verifiers": ["temporal_consistency"], "temporal_probes": 0})
    assert "tv" in {entity.label for entity in session.graph().entities}
