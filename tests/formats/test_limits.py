"""Input past a limit is refused at once, and in little memory."""

import json
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from impact_cycle import InputError
from impact_cycle.memory import limits
from impact_cycle.video.ingest import ingest
from tests.conftest import ROOT
from tests.support import annotated
from tests.support.annotated import saved
from tests.support.videos import RATE, make_video

CAPPED = """
import json, resource, sys, time
from pathlib import Path
from impact_cycle import InputError
from impact_cycle.formats.ontology_file import load_ontology
from impact_cycle.video.reader import check_readable
from tests.support.annotated import imported

readers = {"graph": imported, "video": check_readable, "ontology": lambda p: load_ontology(str(p))}
loaded = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (loaded + 2**29,) * 2)
results = {}
for path in sorted(Path(sys.argv[1]).iterdir()):
    began = time.process_time()
    try:
        readers[path.name.partition("-")[0]](path)
    except InputError as error:
        results[path.name] = str(error), round(time.process_time() - began, 2)
print(json.dumps(results))
"""


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


def huge_png(path, width, height):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    rest = chunk(b"IDAT", zlib.compress(bytes(100_000))) + chunk(b"IEND", b"")
    saved(path, b"\x89PNG\r\n\x1a\n" + header + rest)


def zip_bomb(declared):
    def make(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("annotations.xml", bytes(20 * limits.MB))
            archive.infolist()[0].file_size = declared

    return make


def crowded_zip(path):
    """Only the record that ends an archive, which tells the size of its list of files."""
    size = limits.ZIP_INDEX_BYTES + 1
    saved(path, b"PK".ljust(size) + struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, 9, 9, size, 0, 0))


def far_key(path):
    document = annotated.label_studio()
    key = document[0]["annotations"][0]["result"][0]["value"]["sequence"][1]
    key.update(frame=4_000_000, time=160_000)
    saved(path, document)


def text(content):
    return lambda path: saved(path, content())


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(9))
CASES = {
    "graph-large.json": (lambda p: sparse(p, limits.ANNOTATION_BYTES + 1), "512 MB"),
    "graph-deep.json": (text(lambda: "[" * 200_000), "nesting"),
    "graph-deep-extra.json": (
        text(lambda: '{"entities": [], "x": ' + "[" * 99 + "]" * 99 + "}"),
        "nesting",
    ),
    "graph-deep.xml": (text(lambda: "<a>" * 200_000 + "</a>" * 200_000), "nesting"),
    "graph-parts.json": (text(lambda: "[" + "[]," * limits.PARTS + "[]]"), "too many parts"),
    "graph-parts.xml": (text(lambda: "<a>" + "<b/>" * limits.PARTS + "</a>"), "too many parts"),
    "graph-claims.json": (
        text(lambda: {"entities": [{"id": n, "label": "dog"} for n in range(limits.CLAIMS)]}),
        "too many claims",
    ),
    "graph-frame.json": (
        text(
            lambda: {
                "entities": [
                    {"id": 1, "label": "dog", "boxes": [{"frame": 10**12, "box": [0, 0, 1, 1]}]}
                ]
            }
        ),
        "past the limits",
    ),
    "graph-filled-in.json": (far_key, "too many boxes"),
    "graph-laughs.xml": (
        text(lambda: f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><a>&e9;</a>'),
        "entities",
    ),
    "graph-outside.xml": (
        text(lambda: '<!DOCTYPE a [<!ENTITY e SYSTEM "graph-deep.json">]><a>&e;</a>'),
        "entities",
    ),
    "graph-bomb.zip": (zip_bomb(2**30), "annotations.xml is too large"),
    "graph-dense.zip": (zip_bomb(20 * limits.MB), "300 times"),
    "graph-crowded.zip": (crowded_zip, "list of files is too large"),
    "graph-lying.zip": (zip_bomb(100), "cannot be read"),
    "ontology-aliases.yaml": (text(lambda: f"a0: &a0 [x]\n{ALIASES}"), "too many parts"),
    "ontology-deep.toml": (text(lambda: "a = " + "[" * 5000), "nesting"),
    "ontology-large.toml": (lambda p: sparse(p, limits.TYPED_BYTES + 1), "2 MB"),
    "video-large.mp4": (lambda p: sparse(p, limits.VIDEO_BYTES + 1), "too large"),
    "video-long.mkv": (lambda p: make_video(p, frames=[0, 13 * 3600 * RATE]), "hours"),
    "video-pixels.png": (lambda p: huge_png(p, 16_000, 16_000), "120,000,000 pixels"),
    "video-wide.png": (lambda p: huge_png(p, 30_000, 1), "20,000 a side"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
def test_each_limit_refuses_within_half_a_gigabyte(tmp_path):
    """With `pytest -s` it prints the processor time of each refusal."""
    for name, (make, _) in CASES.items():
        make(tmp_path / name)
    command = [sys.executable, "-c", CAPPED, tmp_path]
    results = json.loads(subprocess.check_output(command, cwd=ROOT, timeout=300))
    for name, (_, cause) in CASES.items():
        (tmp_path / name).unlink()
        print(f"{results[name][1]:5.2f} s  {name}")
        assert name in results[name][0] and cause in results[name][0]


def test_a_video_that_declares_no_length_is_stopped_at_the_limit(tmp_path, monkeypatch):
    path = make_video(tmp_path / "live.webm", "libvpx", muxer={"live": "1"})
    monkeypatch.setattr(limits, "FRAMES", 20)
    with pytest.raises(InputError, match=r"live\.webm: too many frames"):
        ingest(path, tmp_path / "copy.mp4")
    assert not (tmp_path / "copy.mp4").exists()
