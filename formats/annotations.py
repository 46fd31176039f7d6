"""Any supported annotation file, told apart by its content, for one video."""

import base64
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from ..memory import limits
from ..memory.errors import InputError, first_problem, listed
from ..memory.header import Original
from ..memory.record import Json
from ..memory.scene import SceneGraph
from ..video.container import printable
from ..video.ingest import outline
from . import bundle, coco, cvat, graph_file, label_studio, pvsg, vidor
from .exchange import Incoming, Reader
from .files import blaming, parse_document, read_bytes
from .video_names import VideoNames, base_name, folded
from .xml_files import is_xml, is_zip, parse_xml, read_zipped

READERS: dict[str, Reader] = {
    "cvat": cvat,
    "json": graph_file,
    "vidor": vidor,
    "pvsg": pvsg,
    "coco": coco,
    "bundle": bundle,
    "label-studio": label_studio,
}
"""Their names are stored with a session, and stay."""


def read_graph(path: Path, video: Path) -> SceneGraph:
    """What a file of any supported format says of this video, in the video's frames and pixels."""
    return AnnotationFile(path).about(video).read(Incoming(outline(video), path))


def holds_video(path: Path, video: Path) -> bool:
    """Whether the file names this video, or names none and is itself named after it."""
    return AnnotationFile(path).holds(video)


@dataclass(frozen=True)
class Annotations:
    """One video's part of a file."""

    format: str
    document: Any
    others: int = 0
    warnings: tuple[str, ...] = ()

    def read(self, job: Incoming) -> SceneGraph:
        job.warnings += self.warnings
        with blaming(job.path or Path("the session's annotations")):
            return _checked(READERS[self.format].to_graph(self.document, job))

    def packed(self) -> Original | None:
        """Our own graph file holds nothing that the memory does not."""
        if self.format == "json":
            return None
        packed = base64.b64encode(zlib.compress(json.dumps(self.document).encode())).decode()
        return Original(format=self.format, packed=packed, others=self.others)

    @classmethod
    def unpacked(cls, original: Original) -> "Annotations":
        document = json.loads(zlib.decompress(base64.b64decode(original.packed)))
        return cls(original.format, document, original.others)


@dataclass(frozen=True)
class _Parsed:
    format: str
    document: Any
    index: VideoNames


_last_parsed: ContextVar[dict[object, _Parsed] | None] = ContextVar("last_parsed", default=None)


@contextmanager
def parsing_once() -> Iterator[None]:
    """Meanwhile a file of many videos stays parsed from each of them to the next."""
    token = _last_parsed.set({})
    try:
        yield
    finally:
        _last_parsed.reset(token)


def _parse(path: Path) -> _Parsed:
    last, found = _last_parsed.get(), path.stat()
    version = path, found.st_size, found.st_mtime_ns
    if last and version in last:
        return last[version]
    content = read_zipped(path) if is_zip(path) else read_bytes(path)
    document = parse_xml(content) if is_xml(content) else parse_document(content, path.suffix)
    known = [name for name, reader in READERS.items() if reader.recognises(document)]
    if not known:
        titles = ", ".join(r.TITLE for r in READERS.values() if r is not graph_file)
        raise InputError(f"it is not a graph file, which has `entities`, nor one of {titles}")
    parsed = _Parsed(known[0], document, VideoNames(READERS[known[0]].videos(document)))
    if last is not None and len(parsed.index.names) > 1:
        last.clear()
        last[version] = parsed
    return parsed


class AnnotationFile:
    """Parsed once, and asked about any number of videos."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with blaming(path):
            parsed = _parse(path)
        self.format, self._document, self.index = parsed.format, parsed.document, parsed.index
        self._names = self.index.names

    def holds(self, video: Path) -> bool:
        if any(self._names):
            return bool(self.index.matching(video))
        return folded(self.path.name).startswith(f"{folded(video.stem)}.")

    def about(self, video: Path) -> Annotations:
        """The video's name picks one of many. A file's only video is taken whatever its name."""
        names, name, warnings = self._names, printable(Path(video.name)), []
        with blaming(self.path):
            found = self.index.matching(video) or [at for at, own in enumerate(names) if not own]
            if not found and len(names) == 1:
                found = [0]
                warnings.append(f"the annotations are for a video named {base_name(names[0][0])}")
            if not found:
                raise InputError(
                    f"none of its {len(names)} videos or pictures is named {name}: "
                    f"it holds {listed(base_name(own[0]) for own in names)}"
                )
            if len(found) > 1:
                which = listed(own[0] for at in found if (own := names[at]))
                raise InputError(f"{len(found)} of its videos could be {name}: {which}")
            document = READERS[self.format].only(self._document, found[0])
        if len(names) > 1:  # The parts have lists in common, which a reader may change.
            document = deepcopy(document)
        others = sum(map(bool, names)) - 1 if names[found[0]] else 0
        return Annotations(self.format, document, others, tuple(warnings))


def _checked(graph: Json) -> SceneGraph:
    """Counted before it is parsed, so that a graph past the limits is refused quickly."""

    def count(record: Any, key: str) -> int:
        values = record.get(key) if isinstance(record, dict) else None
        return len(values) if isinstance(values, list) else 0

    entities = graph["entities"] if count(graph, "entities") else []
    claims = count(graph, "relations") + sum(2 + count(e, "attributes") for e in entities)
    limits.at_most(limits.CLAIMS, claims, "claims")
    limits.at_most(limits.BOXES, sum(count(entity, "boxes") for entity in entities), "boxes")
    try:
        parsed = SceneGraph.model_validate(graph)
    except ValidationError as error:
        raise InputError(first_problem(error) + _whose(graph, error)) from error
    for entity in parsed.entities:
        for seen in entity.boxes:
            if seen.frame > limits.FRAMES or max(map(abs, seen.box)) > limits.COORDINATE:
                raise InputError(
                    f"entity {entity.id} has a box past the limits of {limits.FRAMES:,} frames "
                    f"and {limits.COORDINATE:,} pixels"
                )
    limits.at_most(limits.FRAMES, max((r.end for r in parsed.relations), default=0), "frames")
    return parsed


def _whose(graph: Json, error: ValidationError) -> str:
    """A place in a list means little in another format, so the id is given too."""
    match error.errors()[0]["loc"]:
        case ("entities" | "relations" as part, int(at), *_):
            if isinstance(record := graph[part][at], dict) and "id" in record:
                return f" (id {record['id']!r:.60})"
    return ""
