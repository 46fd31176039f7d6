"""The `scene_graph_bundle.json` of the paper's authors: a graph for each of some frames."""

from collections import Counter
from statistics import fmean
from typing import Any

from pydantic import AliasChoices, AliasPath, Field

from ..memory.claims import UNKNOWN_LABEL
from ..memory.errors import InputError
from ..memory.record import Json
from .exchange import Foreign, Frame, Incoming, has_keys
from .format import Format
from .shapes import xywh_to_xyxy


class _Attribute(Foreign):
    slot: str
    value: str | bool | None = None


class _Node(Foreign):
    entity_id: str
    track_id: str | None = None
    label: str | None = None
    canonical_label: str | None = None
    bbox: tuple[float, float, float, float] | None = None
    score: float | None = None
    attributes: list[_Attribute] = []

    @property
    def key(self) -> str:
        return self.track_id or self.entity_id


class _Edge(Foreign):
    edge_id: str | None = None
    src_id: str
    dst_id: str
    relation: str


class _Graph(Foreign):
    frame: Frame = Field(
        validation_alias=AliasChoices("frame_idx", AliasPath("metadata", "graph_frame_idx"))
    )
    nodes: list[_Node] = []
    edges: list[_Edge] = []


class _File(Foreign):
    graphs: list[_Graph]


def recognises(document: Any) -> bool:
    return has_keys(document, "graphs")


def videos(document: Json) -> list[list[str]]:
    return [[str(document[key]) for key in ("video_name", "video_path") if document.get(key)]]


def to_graph(document: Json, job: Incoming) -> Json:
    graphs = sorted(_File.model_validate(document).graphs, key=lambda graph: graph.frame)
    tracks: dict[str, list[tuple[int, _Node]]] = {}
    for graph in graphs:
        for node in graph.nodes:
            tracks.setdefault(node.key, []).append((graph.frame, node))
    mixed: list[str] = []
    entities = [_entity(key, track, mixed) for key, track in tracks.items()]
    job.warn("the most frequent value is taken where frames disagree", mixed)
    return {
        "keyframes": [{"frame": graph.frame} for graph in graphs],
        "entities": entities,
        "relations": _relations(graphs),
    }


def _entity(key: str, track: list[tuple[int, _Node]], mixed: list[str]) -> Json:
    labels: Counter[str] = Counter()
    slots: dict[str, Counter[str]] = {}
    for _, node in track:
        labels[node.canonical_label or node.label or UNKNOWN_LABEL] += 1
        for attribute in node.attributes:
            if attribute.value not in (None, ""):
                slots.setdefault(attribute.slot, Counter())[str(attribute.value)] += 1
    mixed += [
        f"{name} of {key}" for name, seen in (slots | {"label": labels}).items() if len(seen) > 1
    ]
    scores = [node.score for _, node in track if node.score is not None]
    return {
        "id": key,
        "label": labels.most_common(1)[0][0],
        "score": round(fmean(scores), 6) if scores else None,
        "boxes": [
            {"frame": frame, "box": xywh_to_xyxy(*node.bbox)}
            for frame, node in track
            if node.bbox and any(node.bbox)  # Four zeros stand for no box.
        ],
        "attributes": [
            {"name": n, "value": seen.most_common(1)[0][0]} for n, seen in slots.items()
        ],
    }


def _relations(graphs: list[_Graph]) -> list[Json]:
    """An edge that stands in successive graphs is one relation."""
    relations: dict[str, Json] = {}
    running: dict[tuple[str, str, str], Json] = {}
    for graph in graphs:
        keys = {node.key: node.key for node in graph.nodes}
        keys |= {node.entity_id: node.key for node in graph.nodes}
        earlier, running = running, {}
        for edge in graph.edges:
            if missing := [end for end in (edge.src_id, edge.dst_id) if end not in keys]:
                raise InputError(
                    f"an edge of frame {graph.frame} names {missing[0]!r}, which is no entity there"
                )
            triple = keys[edge.src_id], edge.relation, keys[edge.dst_id]
            if (relation := running.get(triple) or earlier.get(triple)) is None:
                key = edge.edge_id or f"r{len(relations) + 1}"
                while key in relations:  # Edge ids may start over in each graph.
                    key = f"{key}.{len(relations) + 1}"
                ends = dict(zip(("subject", "predicate", "object"), triple, strict=True))
                relation = relations[key] = {"id": key, "start": graph.frame} | ends
            relation["end"] = graph.frame
            running[triple] = relation
    return list(relations.values())


FORMAT = Format(
    name="bundle", title="scene graph bundle", recognises=recognises, videos=videos, read=to_graph
)
