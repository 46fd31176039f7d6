"""The whole memory M of Eq. 1 as one JSON document, for an audit or an archive."""

import json

from ..memory import state
from ..memory.boxes import StoredTrack
from ..memory.dependencies import dependency_graph
from ..memory.projection import scene_graph
from ..memory.record import Json
from ..memory.state import Memory
from .format import Format

DOCUMENT_VERSION = 1
"""The document holds its boxes itself, however the store keeps them."""


def _track(track: StoredTrack) -> Json:
    row = {"id": track.id, "score": track.score, "boxes": [seen.to_json() for seen in track.boxes]}
    return row | {"proposed": True} if track.proposed else row


def write(memory: Memory) -> bytes:
    header = memory.header
    document = {
        "format": state.FORMAT,
        "version": DOCUMENT_VERSION,
        "revision": memory.revision,
        "video": header.footage.to_json(),
        "ontology": header.ontology.to_json(),
        "settings": header.settings,
        "warnings": header.warnings,
        "graph": scene_graph(memory).model_dump(mode="json", exclude_none=True),
        "tracks": [_track(track) for track in memory.entities.values()],
        "links": list(memory.stored["relations"].values()),
        "claims": [
            claim.to_json()
            | {"status": memory.status_of(claim)}
            | {"evidence": [evidence.to_json() for evidence in memory.evidence_for(claim.id)]}
            | ({"repairs": memory.repairs_of(claim)} if claim.repairs else {})
            for claim in memory.claims.values()
        ],
        "coverage": [checked.to_json() for checked in memory.coverage()],
        "dependencies": sorted(dependency_graph(memory).edges),
        "provenance": [entry.to_json() for entry in memory.log()],
    }
    return json.dumps(document).encode()


FORMAT = Format(name="memory", suffix=".memory.json", write_memory=lambda memory, _: write(memory))
