"""Our own graph file."""

from pathlib import Path

from ..memory.scene import SceneGraph
from .files import blaming, read_document


def read(path: Path) -> SceneGraph:
    document = read_document(path)
    with blaming(path):
        return SceneGraph.model_validate(document)


def write(graph: SceneGraph) -> bytes:
    return graph.model_dump_json(indent=1, exclude_none=True).encode()
