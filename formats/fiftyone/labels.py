"""One session's tracks, relations and suspects as FiftyOne's labels. Its frames count from 1."""

import base64
import io
import math
import os
import zlib
from collections import defaultdict

import numpy as np

from ...memory.claims import Claim
from ...memory.geometry import Box, hull, size
from ...memory.masks import Mask
from ...memory.questions import statement
from ...memory.record import Json
from ...memory.scene import Entity
from ..clips import Clip


def new_id() -> Json:
    """Not derived from the session, or two exports of it could not be loaded side by side."""
    return {"$oid": os.urandom(12).hex()}


def listed(kind: str, labels: list[Json]) -> Json:
    own = [{"_id": new_id(), "_cls": kind, "tags": []} | label for label in labels]
    return {"_cls": f"{kind}s", "detections": own}


class Labels:
    def __init__(self, clip: Clip) -> None:
        self._job, self._memory, self._undecided = clip.job, clip.memory, clip.undecided
        memory, job = clip.memory, clip.job
        self._entities = {entity.id: entity for entity in job.graph.entities}
        self.asked = [
            claim
            for claim in memory.claims.values()
            if memory.status_of(claim) == "escalated"
            and not (claim.sampled or job.options.accepted_only)
        ]
        """The suspects: what the agents put to a person."""
        self._suspected: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for claim in (claim for claim in self.asked if claim.type != "rel"):
            for entity in memory.subjects_of(claim):
                self._suspected[entity].append(memory.frames_of(claim))
        self._tracks = {e.id: self._track(e, at) for at, e in enumerate(job.graph.entities, 1)}
        late = (e.id for e in job.graph.entities if (e.extent or (0, 0))[1] >= job.footage.frames)
        job.omit("the boxes past the video's end of", late)

    def _track(self, entity: Entity, index: int) -> Json:
        there, named = (self._memory.claim_of(kind, entity.id) for kind in ("exist", "label"))
        return {
            "label": entity.label,
            "confidence": min(there.belief, named.belief),
            "entity": entity.id,
            "index": index,
            "status": "undecided" if entity.id in self._undecided.entities else "accepted",
            "exist_belief": there.belief,
            "label_belief": named.belief,
            "locked": there.locked and named.locked,
            "suspect": entity.id in self._suspected,
            "properties": [f"{a.name}: {a.value}" for a in entity.attributes],
        }

    def _suspect(self, claim: Claim) -> Json:
        return {
            "label": claim.type,
            "confidence": 1 - claim.belief if claim.risk is None else claim.risk,
            "claim": claim.id,
            "statement": statement(self._memory, claim),
            "entities": list(self._memory.subjects_of(claim)),
        }

    def _relation(self, key: str) -> Json:
        claim, link = self._memory.claim_of("rel", key), self._memory.relations[key]
        return {
            "label": claim.value,
            "confidence": claim.belief,
            "subject": link.subject,
            "object": link.object,
            "status": "undecided" if key in self._undecided.relations else "accepted",
        }

    def of_video(self) -> Json:
        memory, frames = self._memory, self._job.footage.frames
        whole = 0, frames - 1
        spans = {
            "tracks": [(self._tracks[k], e.extent or whole) for k, e in self._entities.items()],
            "relations": [
                (self._relation(r.id), (r.start, r.end)) for r in self._job.graph.relations
            ],
            "suspects": [(self._suspect(claim), memory.frames_of(claim)) for claim in self.asked],
        }
        return {
            field: listed(
                "TemporalDetection",
                [label | {"support": [min(f + 1, frames) for f in span]} for label, span in own],
            )
            for field, own in spans.items()
        }

    def of_frames(self) -> dict[int, Json]:
        boxes: dict[int, list[Json]] = defaultdict(list)
        suspects: dict[int, list[Json]] = defaultdict(list)
        for key, entity in self._entities.items():
            track = self._tracks[key] | {"instance": {"_id": new_id(), "_cls": "Instance"}}
            for seen in self._job.filled_in(entity).boxes:
                doubted = any(a <= seen.frame <= b for a, b in self._suspected.get(key, ()))
                place = self._place(seen.box, self._job.masks.get((key, seen.frame)))
                boxes[seen.frame].append(track | place | {"suspect": doubted})
        for claim in self.asked:
            for sighted in claim.sightings:
                suspects[sighted.frame].append(self._suspect(claim) | self._place(sighted.box))
        return {
            frame: {
                "detections": listed("Detection", boxes[frame]),
                "suspects": listed("Detection", suspects[frame]),
            }
            for frame in sorted({*boxes, *suspects})
            if frame < self._job.footage.frames
        }

    def of_picture(self) -> Json:
        """A relation or a suspect is the box around what it speaks of."""

        def around(entities: tuple[str, ...], claim: Claim | None = None) -> Json:
            boxes = [seen.box for seen in claim.sightings] if claim else []
            boxes += [box for key in entities if (box := self._memory.entities[key].box_at(0))]
            return self._place(hull(boxes or [(0, 0, footage.width, footage.height)]))

        footage, graph = self._job.footage, self._job.graph
        self._job.omit_boxless()
        relations = [self._relation(r.id) | around((r.subject, r.object)) for r in graph.relations]
        suspects = [self._suspect(c) | around(self._memory.subjects_of(c), c) for c in self.asked]
        return {
            "detections": self.of_frames().get(0, {}).get("detections", listed("Detection", [])),
            "relations": listed("Detection", relations),
            "suspects": listed("Detection", suspects),
        }

    def _place(self, box: Box, mask: Mask | None = None) -> Json:
        """FiftyOne stretches a mask over its box, so it is cut to that."""
        wholes = (self._job.footage.width, self._job.footage.height) * 2
        parts = zip((*box[:2], *size(box)), wholes, strict=True)
        place = {"bounding_box": [round(part / whole, 6) for part, whole in parts]}
        return place | ({"mask": _array(mask, box)} if mask else {})


def _array(mask: Mask, box: Box) -> Json:
    rows, columns = (
        np.floor(np.linspace(start, end, 2 * _pixels(end - start, side) + 1)[1::2]).astype(int)
        for start, end, side in zip(box[1::-1], box[:1:-1], mask.size, strict=True)
    )
    # The border of one pixel stands for all that lies outside the picture.
    height, width = mask.size
    cut = np.pad(mask.bitmap(), 1)[np.ix_(rows.clip(-1, height) + 1, columns.clip(-1, width) + 1)]
    np.save(file := io.BytesIO(), cut)
    packed = base64.b64encode(zlib.compress(file.getvalue())).decode()
    return {"$binary": {"base64": packed, "subType": "00"}}


def _pixels(length: float, side: int) -> int:
    return min(max(math.ceil(length), 1), 2 * side)
