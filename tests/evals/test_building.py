"""`eval --build`, on the street."""

import shutil

from tests.support.scripted import GlancingDetector, street_graph, write_json


def test_built_tracks_and_a_peers_are_scored_against_the_true_ones(
    cli, world, street_video, tmp_path
):
    world.detector = GlancingDetector()
    (folder := tmp_path / "set").mkdir()
    shutil.copy(street_video, folder)
    write_json(folder / "street.graph.json", street_graph())
    means = cli("eval", folder, "--build", "-o", tmp_path / "out", "--json").json()["means"]
    *ours, peer = means
    assert ours == ["built", "verified", "one question an object"]
    assert [(means[stage]["idf1"], means[stage]["tracks"]) for stage in ours] == [(1, 3)] * 3
    assert means[peer]["idf1"] > 0.5
