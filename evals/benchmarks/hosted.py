"""What verification costs on a hosted backend.

Five keyframes of 20 claims each, a fifth of them disputed, two rounds.
"""

import json
import tempfile
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from ...memory.doubts import doubts_in
from ...memory.geometry import Box
from ...memory.record import Json
from ...workspace import Settings, Workspace
from .provider import Provider

KEYFRAMES = (5, 15, 25, 35, 45)
THINGS = {"p1": "person", "p2": "person", "b1": "bicycle", "b2": "bicycle", "c": "car"}
PAIRS = [*((p, "ride", b) for p in ("p1", "p2") for b in ("b1", "b2")), ("p1", "push", "c")]
ATTRIBUTES = {
    "person": {"name": "posture", "value": "standing"},
    "bicycle": {"name": "color", "value": "green"},
    "car": {"name": "color", "value": "blue"},
}


def crowded_graph(boxes_on: Callable[[int], Mapping[str, Box]]) -> Json:
    """On each keyframe, 5 entities of 3 claims and 5 relations. No two share a probe."""
    entities: list[Json] = []
    relations: list[Json] = []
    for frame in KEYFRAMES:
        for inset, (key, label) in enumerate(THINGS.items()):
            x1, y1, x2, y2 = boxes_on(frame)[label]
            box = {"frame": frame, "box": [x1 + inset, y1 + inset, x2 - inset, y2 - inset]}
            entity = {"id": f"{key}-{frame}", "label": label, "boxes": [box]}
            entities.append(entity | {"attributes": [ATTRIBUTES[label]]})
        relations += [
            {
                "id": f"{subject}-{object_}-{frame}",
                "subject": f"{subject}-{frame}",
                "predicate": predicate,
                "object": f"{object_}-{frame}",
                "start": frame,
                "end": frame,
            }
            for subject, predicate, object_ in PAIRS
        ]
    keyframes = [{"frame": frame, "time": frame / 25} for frame in KEYFRAMES]
    return {"keyframes": keyframes, "entities": entities, "relations": relations}


def verify(
    provider: Provider, video: Path, graph: Json, folder: Path, backend: str, **settings: object
) -> dict[str, float]:
    """Figures for one session, from the first request to the end of the run."""
    provider.calls.clear()
    (path := folder / "crowded.json").write_text(json.dumps(graph))
    chosen = Settings.checked({"backend": backend, "base_url": provider.urls[backend]} | settings)
    session = Workspace(tempfile.mkdtemp(dir=folder)).create(video, graph=path, settings=chosen)
    status, memory = session.run(), session.memory
    return {
        "claims": len(memory.claims) - len(doubts_in(memory)),
        "asked_in_round_two": sum(
            any(item.round == 2 for item in memory.evidence_for(key)) for key in memory.claims
        ),
        "questions": status.questions,
        "requests": len(provider.calls),
        "prompt_characters": sum(
            len(text) for call in provider.calls for text in (call.instructions, *call.texts)
        ),
        "pictures": sum(len(call.pictures) for call in provider.calls),
        "seconds": round(time.monotonic() - provider.calls[0].time, 2),
    }


def main(provider: Provider, video: Path, graph: Json, folder: Path) -> None:
    serial = verify(provider, video, graph, folder, "openai", concurrency=1)
    figures = verify(provider, video, graph, folder, "openai")
    share = round(figures["seconds"] / serial["seconds"], 2)
    print(json.dumps(figures | {"serial_seconds": serial["seconds"], "share_of_serial": share}))
