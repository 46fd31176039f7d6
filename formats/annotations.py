"""Any supported annotation file, told apart by its content, for one video."""

import base64
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, tostring

from pydantic import ValidationError

from ..memory import limits
from ..memory.errors import InputError, first_problem, listed, printable
from ..memory.header import Original
from ..memory.record import Json
from ..memory.sampling import Sampling
from ..memory.scene import SceneGraph
from ..video.ingest import outline
from .archives import is_zip, read_zipped
from .exchange import Incoming
from .files import TYPED_SUFFIXES, as_text, blaming, parse_document, read_bytes
from .format import Format
from .registry import readable
from .scaling import drawn_size, scaled
from .video_names import VideoNames, base_name, folded
from .xml_files import is_xml, parse_xml

KEYFRAME_SHARE = 0.8
"""With this share of its boxes on its keyframes, a file was labelled on those."""
LIKE_JSON = re.compile(rb"[\xef\xbb\xbf\xff\xfe\0\s]*[{\[]")


def read_graph(path: Path, video: Path) -> SceneGraph:
    """What a file of any supported format says of this video, in the video's frames and pixels."""
    return AnnotationFile(path).about(video).read(Incoming(outline(video), path))


def holds_video(path: Path, video: Path) -> bool:
    """Whether the file names this video, or names none and is itself named after it."""
    return AnnotationFile(path).holds(video)


@dataclass(frozen=True)
class Annotations:
    """One video's part of a file."""

    format: Format
    document: Any
    others: int = 0
    warnings: tuple[str, ...] = ()

    def read(self, job: Incoming) -> SceneGraph:
        """In the video's pixels."""
        graph, footage = self.as_drawn(job), job.footage
        job.sampling = job.sampling or _sampling_of(graph)
        _check_masks(graph, job)
        if size := drawn_size(graph, footage):
            if size != footage.stored_size:
                job.warnings.append(
                    f"the boxes were drawn at {size[0]}x{size[1]}, and are scaled to the video's "
                    f"{footage.width}x{footage.height}"
                )
            return scaled(graph, (footage.width, footage.height))
        return graph

    def as_drawn(self, job: Incoming) -> SceneGraph:
        """In the file's own pixels."""
        job.warnings += self.warnings
        assert self.format.read
        with blaming(job.path or Path("the session's annotations")):
            return _checked(self.format.read(self.document, job))

    def packed(self, job: Incoming) -> Original | None:
        """Our own graph file holds nothing that the memory does not."""
        if self.format.name == "json":
            return None
        document = self.document
        text = (
            tostring(document, "unicode") if isinstance(document, Element) else json.dumps(document)
        )
        return Original(
            format=self.format.name,
            packed=base64.b64encode(zlib.compress(text.encode())).decode(),
            others=self.others,
            edition=job.edition,
            filled=bool(job.filled),
        )


def _check_masks(graph: SceneGraph, job: Incoming) -> None:
    width, height = graph.video.width or job.footage.width, graph.video.height or job.footage.height
    for entity in graph.entities:
        for seen in entity.boxes:
            if seen.mask and seen.mask.size != (height, width):
                raise InputError(
                    f"the mask of {entity.id} on frame {seen.frame} has the size "
                    f"{list(seen.mask.size)}, but the picture's height and width are "
                    f"{[height, width]}"
                )


def _sampling_of(graph: SceneGraph) -> Sampling:
    tracks = [[seen.frame for seen in entity.boxes] for entity in graph.entities]
    keyframes = {keyframe.frame for keyframe in graph.keyframes}
    on_keyframes = sum(frame in keyframes for frames in tracks for frame in frames)
    if keyframes and on_keyframes >= KEYFRAME_SHARE * sum(map(len, tracks)):
        return Sampling.on(keyframes)
    return Sampling.guessed(tracks)


def unpacked(original: Original) -> Any:
    content = zlib.decompress(base64.b64decode(original.packed))
    return parse_xml(content) if is_xml(content) else json.loads(content)


@dataclass(frozen=True)
class _Parsed:
    format: Format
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
    document = _document(read_zipped(path) if is_zip(path) else read_bytes(path), path.suffix)
    format = next((format for format in readable() if format.recognises(document)), None)
    if format is None:
        titles = ", ".join(str(format) for format in readable() if format.name != "json")
        raise InputError(f"it is not a graph file, which has `entities`, nor one of {titles}")
    parsed = _Parsed(format, document, VideoNames(format.videos(document)))
    if last is not None and len(parsed.index.names) > 1:
        last.clear()
        last[version] = parsed
    return parsed


def _document(content: bytes, suffix: str) -> Any:
    if is_xml(content):
        return parse_xml(content)
    if LIKE_JSON.match(content) or suffix.lower() in (".json", *TYPED_SUFFIXES):
        return parse_document(content, suffix)
    return as_text(content)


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
            document = self.format.only(self._document, found[0])
        if len(names) > 1:  # The parts have lists in common, which a reader may change.
            document = deepcopy(document)
        others = self.index.others(found[0])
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
