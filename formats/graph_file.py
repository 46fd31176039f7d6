"""Our own graph file."""

from pathlib import Path
from typing import Any

from ..memory.errors import InputError
from ..memory.record import Json
from ..memory.scene import SceneGraph
from .exchange import Incoming, has_keys
from .files import blaming, read_document
from .format import Format


def recognises(document: Any) -> bool:
    ours = has_keys(document, "format") and document["format"] == "impact-cycle/graph"
    return ours or has_keys(document, "entities")


def to_graph(document: Json, job: Incoming) -> Json:
    if isinstance(version := document.get("version"), int) and version > 1:
        raise InputError(f"it is from a newer release (version {version}): upgrade impact-cycle")
    graph = _without_nulls(document)
    if isinstance(graph.get("entities"), list):
        graph["entities"] = [
            _without_nulls(entity) if isinstance(entity, dict) else entity
            for entity in graph["entities"]
        ]
    return graph


def _without_nulls(record: Json) -> Json:
    return {key: value for key, value in record.items() if value is not None}


def read(path: Path) -> SceneGraph:
    """A file that is known to be ours, with no video at hand."""
    with blaming(path):
        return SceneGraph.model_validate(read_document(path))


def write(graph: SceneGraph) -> bytes:
    return graph.model_dump_json(indent=1, exclude_none=True).encode()


FORMAT = Format(
    name="json",
    title="graph",
    suffix=".graph.json",
    recognises=recognises,
    read=to_graph,
    shows_status=True,
    write=lambda job: write(job.graph),
)
