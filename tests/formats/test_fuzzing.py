"""Damaged input is read or refused in one line. Nothing else may happen."""

import io
import json
import os
import random
import re
import zipfile
from contextlib import suppress

import pytest

from impact_cycle import InputError
from impact_cycle.formats.ontology_file import load_ontology
from impact_cycle.video.ingest import ingest, outline
from tests.support import annotated
from tests.support.annotated import SAMPLES, exported, imported, saved
from tests.support.scripted import street_graph
from tests.support.videos import make_video

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "150"))
ODD = [None, True, -1, 0, 1, 7, 0.5, 1e-300, 1e308, 10**30, float("nan"), float("inf")]
ODD += ["", " ", "x", "0", "\0", "\ud800", "../x", "x" * 300, [], {}, [[]], [None], {"id": 1}]
ONTOLOGY = {
    "labels": ["dog", "cat"],
    "predicates": ["on", "under"],
    "synonyms": {"dog": ["puppy"]},
    "groups": {"pets": ["dog", "cat"]},
    "attributes": {"color": ["red"]},
    "exclusions": [["on", "under"]],
}


def small_graph():
    graph = street_graph()
    return graph | {"entities": [e | {"boxes": e["boxes"][:2]} for e in graph["entities"]]}


def mot_text():
    return "".join(
        f'"{f}","{t}","10","10","30","40","1","{t}","1"\n' for f in (1, 2) for t in (1, 3)
    )


def with_odd_values(document, chance):
    if isinstance(document, str):
        spots = list(re.finditer(r'(?<=")[^"<>= ]+(?=")|(?<=>)[^<]+|\w+="[^"]*"', document))
        spot = chance.choice(spots)
        text = document[: spot.start()] + str(chance.choice(ODD)) + document[spot.end() :]
        return text.encode(errors="replace")
    document = json.loads(json.dumps(document))
    for _ in range(chance.choice([1, 1, 2])):
        holder, key = [document], 0
        while isinstance(part := holder[key], dict | list) and part:
            holder, key = (
                part,
                chance.choice(list(part if isinstance(part, dict) else range(len(part)))),
            )
            if chance.random() < 0.15:
                break
        if chance.random() < 0.25:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(chance.choice(ODD)))
    return json.dumps(document).encode()


def with_odd_bytes(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 4)):
        content[chance.randrange(len(content))] = chance.randrange(256)
    return bytes(content[: chance.randrange(len(content))] if chance.random() < 0.2 else content)


def read_or_refused(read):
    try:
        return read()
    except InputError as error:
        assert "\n" not in str(error) and 10 < len(str(error)) < 1000
        return None


@pytest.mark.parametrize("make", [*SAMPLES.values(), annotated.bundle, small_graph, mot_text])
def test_annotations(tmp_path, make):
    chance, document, path, read = random.Random(1), make(), tmp_path / "labels", 0
    clean = saved(path, document).read_bytes()
    for turn in range(ROUNDS):
        saved(
            path, with_odd_values(document, chance) if turn % 5 else with_odd_bytes(clean, chance)
        )
        if memory := read_or_refused(lambda: imported(path)):
            read += 1
            for format in (*SAMPLES, "json", "mot", "csv"):
                assert exported(memory, format) or format == "mot"  # It is empty with no boxes.
    assert 0 < read < ROUNDS


def test_archives(tmp_path):
    chance, packed = random.Random(2), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("annotations.xml", annotated.cvat())
    damaged = (
        saved(tmp_path / "a.zip", with_odd_bytes(packed.getvalue(), chance)) for _ in range(ROUNDS)
    )
    assert None in [read_or_refused(lambda path=path: imported(path)) for path in damaged]


@pytest.mark.parametrize("suffix", [".json", ".yaml"])
def test_ontologies(tmp_path, suffix):
    chance, path = random.Random(3), tmp_path / f"ontology{suffix}"
    damaged = (saved(path, with_odd_values(ONTOLOGY, chance)) for _ in range(ROUNDS))
    assert None in [read_or_refused(lambda: load_ontology(str(path))) for _ in damaged]


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts", "a.avi"])
def test_videos(tmp_path, name):
    chance, path, read = random.Random(4), tmp_path / name, 0
    clean = make_video(path, frames=8).read_bytes()
    for _ in range(ROUNDS // 10):
        saved(path, with_odd_bytes(clean, chance))
        with suppress(InputError):
            outline(path)
        read += bool(read_or_refused(lambda: ingest(path, tmp_path / "copy.mp4")))
    assert read
