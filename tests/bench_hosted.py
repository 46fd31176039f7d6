"""What verification costs on a hosted backend: `python -m tests.bench_hosted`.

Five keyframes of 20 claims each, a fifth of them disputed, two rounds, on a loopback provider.
"""

import json
import os
import tempfile
import time
from pathlib import Path

from impact_cycle import Session, Settings
from tests.support import scripted
from tests.support.loopback import options_of, running_provider, tell_the_truth, things_in

KEYFRAMES = (5, 15, 25, 35, 45)
LATENCY = 1.0
ATTRIBUTES = {
    "person": ("posture", "standing"),
    "bicycle": ("color", "green"),
    "car": ("color", "blue"),
}


def crowded_graph():
    """On each keyframe, 5 entities of 3 claims and 5 relations. No two share a probe."""
    entities, relations = [], []
    for frame in KEYFRAMES:
        boxes = scripted.street(frame)
        things = {"p1": "person", "p2": "person", "b1": "bicycle", "b2": "bicycle", "c": "car"}
        for inset, (key, label) in enumerate(things.items()):
            box = [
                side + inset * sign for side, sign in zip(boxes[label], (1, 1, -1, -1), strict=True)
            ]
            attribute = dict(zip(("name", "value"), ATTRIBUTES[label], strict=True))
            entities.append(
                {
                    "id": f"{key}-{frame}",
                    "label": label,
                    "boxes": [{"frame": frame, "box": box}],
                    "attributes": [attribute],
                }
            )
        pairs = [(p, "ride", b) for p in ("p1", "p2") for b in ("b1", "b2")] + [("p1", "push", "c")]
        relations += [
            {
                "id": f"{subject}-{object_}-{frame}",
                "subject": f"{subject}-{frame}",
                "predicate": predicate,
                "object": f"{object_}-{frame}",
                "start": frame,
                "end": frame,
            }
            for subject, predicate, object_ in pairs
        ]
    keyframes = [{"frame": frame, "time": frame / 25} for frame in KEYFRAMES]
    return {"keyframes": keyframes, "entities": entities, "relations": relations}


def unsure_who_rides(call, item):
    """Leaves the four `ride` claims of each keyframe open, and settles the other 16."""
    things = things_in(call, item)
    riding = things == ["person", "bicycle"] or (not things and "riding" in item["question"])
    if riding and options_of(call, item):
        return "cannot tell", 0.5
    return tell_the_truth(call, item)


def verify(provider, video, folder, backend="openai", **settings):
    """Figures for one session, from the first request to the end of the run."""
    provider.calls.clear()
    provider.answer = unsure_who_rides
    session = Session.create(
        video,
        graph=scripted.write_json(folder / "crowded.json", crowded_graph()),
        settings=Settings(backend=backend, base_url=provider.urls[backend], **settings),
        store=tempfile.mkdtemp(dir=folder),
    )
    status = session.run()
    memory = session.memory
    return {
        "claims": len(memory.claims),
        "asked_in_round_two": sum(
            any(item.round == 2 for item in memory.evidence_for(key)) for key in memory.claims
        ),
        "questions": status.questions,
        "requests": len(provider.calls),
        "prompt_characters": sum(len(text) for call in provider.calls for text in call.texts),
        "pictures": sum(len(call.pictures) for call in provider.calls),
        "seconds": round(time.monotonic() - provider.calls[0].time, 2),
    }


def main():
    os.environ.update(OPENAI_API_KEY="none", LANGSMITH_TRACING="false")
    os.environ.pop("IMPACT_CYCLE_CACHE", None)
    with tempfile.TemporaryDirectory() as name, running_provider() as provider:
        folder = Path(name)
        pictures = (scripted.draw(scripted.street(frame)) for frame in range(scripted.FRAMES))
        video = scripted.write_video(folder / "street.mp4", pictures)
        provider.latency = LATENCY
        serial = verify(provider, video, folder, concurrency=1)
        figures = verify(provider, video, folder)
    share = round(figures["seconds"] / serial["seconds"], 2)
    print(json.dumps(figures | {"serial_seconds": serial["seconds"], "share_of_serial": share}))


if __name__ == "__main__":
    main()
