"""FiftyOne's data set. FiftyOne itself needs a database, so these read the documents."""

import base64
import io
import json
import zlib

import av
import numpy as np
from PIL import Image

from impact_cycle import Workspace
from tests.support.exporting import accept, session_of, thing, wedge
from tests.support.videos import numbered

BOX = (100, 70, 140, 90)


def undeclared(document, fields):
    """The keys that the schema lacks, which FiftyOne could not filter by."""
    known = {field["db_field"]: field["fields"] for field in fields}
    missing = document.keys() - known.keys() - {"_cls"}
    for key in document.keys() & known.keys():
        for part in document[key] if isinstance(document[key], list) else [document[key]]:
            missing |= undeclared(part, known[key]) if known[key] else set()
    return missing


def loaded(folder):
    read = {path.stem: json.loads(path.read_bytes()) for path in folder.glob("*.json")}
    for table in ("sample", "frame"):
        documents = read.get(f"{table}s", {}).get(f"{table}s", [])
        for document in documents:
            assert not undeclared(document, read["metadata"][f"{table}_fields"])
        yield documents


def test_tracks_beliefs_and_suspects_are_declared_fields(tmp_path):
    dog = thing("e1", "dog", range(2, 5), mask=wedge(BOX).to_json())
    near = {"id": "r1", "subject": "e1", "predicate": "near", "object": "e2", "start": 3, "end": 4}
    first = session_of(tmp_path / "a.mp4", dog, thing("e2", "cat", [3, 4]), relations=[near])
    accept(first, "e1")
    session_of(tmp_path / "b.mp4", thing("e1", "cow", [0]), frames=[0, 1, 5, 6])
    Workspace().export(None, "fiftyone").save_in(folder := tmp_path / "set")
    (a, b), frames = loaded(folder)
    assert [(t["label"], t["support"], t["status"]) for t in a["tracks"]["detections"]] == [
        ("dog", [3, 5], "accepted"),
        ("cat", [4, 5], "undecided"),
    ]
    assert {s["claim"] for s in a["suspects"]["detections"]} == {q.claim for q in first.questions()}
    own = {f["frame_number"]: f for f in frames if f["_sample_id"] == a["_id"]}
    dog, cat = own[4]["detections"]["detections"]
    assert (list(own), dog["suspect"], cat["suspect"]) == ([3, 4, 5], False, True)
    assert dog["bounding_box"] == [0.625, 0.729167, 0.25, 0.208333]
    packed = base64.b64decode(dog["mask"]["$binary"]["base64"])
    assert (
        np.load(io.BytesIO(zlib.decompress(packed))) == wedge(BOX).bitmap()[70:90, 100:140]
    ).all()
    assert (folder / a["filepath"]).read_bytes() == (tmp_path / "a.mp4").read_bytes()
    with av.open(folder / b["filepath"]) as video:
        steps = np.diff([frame.time for frame in video.decode()])
    assert np.allclose(steps, 1 / b["metadata"]["frame_rate"], atol=0.001) and len(steps) == 3


def test_pictures_alone_make_a_data_set_of_images(tmp_path):
    Image.fromarray(numbered(3)).save(tmp_path / "photo.png")
    session_of(tmp_path / "photo.png", thing("e1", "dog", [0])).export("fiftyone").save(
        tmp_path / "s"
    )
    (photo,), frames = loaded(tmp_path / "s")
    assert (photo["_media_type"], photo["filepath"], frames) == ("image", "data/photo.jpg", [])
    assert photo["suspects"]["detections"][0]["bounding_box"][0] == 0.625
