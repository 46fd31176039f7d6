import json

from tests.support.scripted import draw, street, street_graph, write_json, write_video


def test_a_point_becomes_a_track_with_masks(cli, unwatched, segmenter):
    session = unwatched({"entities": []})
    done = cli("follow", session.id, "--label", "car", "--frame", 4, "--inside", "250, 120")
    assert "Gave e1 50 boxes. Backwards, it went as far as frame 0." in done.out
    assert cli("masks", session.id, "e1", "--step", 20, "--json").json()["made"]["masks"] == 3
    assert cli("correct-mask", session.id, "e1", 1, "--inside", "250,120").code == 0
    assert cli("remove-masks", session.id, "e1", 10, 30).code == 0
    assert list(session.memory.entities["e1"].boxes.masks) == [0, 1, 40]
    refused = cli("follow", session.id, "e1", "--frame", 4, "--inside", "left")
    assert (refused.code, "'left' is not a point" in refused.err) == (2, True)


def test_following_is_measured(cli, segmenter, tmp_path):
    graph, away = street_graph(), range(10, 42)
    person, _, car = graph["entities"]
    del person["boxes"][10:42]
    write_json(tmp_path / "street.graph.json", {"entities": [person, car]})
    scenes = ({"car": street(f)["car"]} if f in away else street(f) for f in range(50))
    write_video(
        tmp_path / "street.mp4", (draw({k: s[k] for k in s if k != "bicycle"}) for s in scenes)
    )
    figures = cli("eval", tmp_path, "--follow", "-o", tmp_path / "out", "--json").json()
    assert figures == json.loads((tmp_path / "out" / "results.json").read_text())
    stages = "unmoved", "one_box", "two_boxes"
    right = [[found[stage]["right"] for stage in stages] for found in figures["objects"]]
    assert right == [[7, 10, 18], [50, 50, 50]]
    assert (figures["stages"]["one_box"]["right"], figures["second_boxes"]) == (0.882, 1)
