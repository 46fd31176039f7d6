"""Several videos' COCO files as one."""

import json
from collections import Counter
from collections.abc import Hashable
from itertools import count
from typing import Any

from ...memory.record import Json
from ..exchange import json_bytes
from ..format import Part
from ..joining import require_distinct, union
from .reader import videos


def join(parts: list[Part]) -> bytes:
    documents: list[Json] = [json.loads(part.content) for part in parts]
    if any(document.get("videos") or len(document["images"]) > 1 for document in documents):
        for document, part in zip(documents, parts, strict=True):
            _name_video(document, part)
        _tell_frames_apart(documents, parts)
    for table, pointer, pointing in (
        ("videos", "video_id", ("images", "annotations")),
        ("images", "image_id", ("annotations",)),
        ("categories", "category_id", ("annotations",)),
        ("annotations", "", ()),
    ):
        for document, ids in zip(documents, _new_ids(documents, parts, table), strict=True):
            for records, key in ((table, "id"), *((name, pointer) for name in pointing)):
                for record in document.get(records) or ():
                    if key in record:
                        record[key] = ids.get(str(record[key]), record[key])
    joined: Json = union(documents)
    joined["categories"] = list({c["id"]: c for c in joined["categories"]}.values())
    require_distinct(videos(joined) if joined["images"] else [])
    return json_bytes(joined)


def _tell_frames_apart(documents: list[Json], parts: list[Part]) -> None:
    """Tools find a picture by its `file_name`, and every video has a first frame."""
    names = [{image.get("file_name") for image in d["images"]} - {None, ""} for d in documents]
    times = Counter(name for own in names for name in own)
    for document, part, own in zip(documents, parts, names, strict=True):
        if any(times[name] > 1 for name in own):
            part.left_out.append(f"its frames' bare names, which recur: they are in {part.video}/")
            for image in (image for image in document["images"] if image.get("file_name")):
                image["file_name"] = f"{part.video}/{image['file_name']}"


def _name_video(document: Json, part: Part) -> None:
    """Among videos, an image that belongs to none would be lost."""
    if not document.get("videos"):
        alone = len(document["images"]) == 1
        name = document["images"][0].get("file_name", "") if alone else part.video
        document["videos"] = [{"id": 1, "name": name}]
    for image in document["images"]:
        image["video_id"] = document["videos"][0]["id"]


def _new_ids(documents: list[Json], parts: list[Part], table: str) -> list[Json]:
    """For each part, its ids as they are in the whole. Those of the user's files give way last."""
    records = []
    for at, (document, part) in enumerate(zip(documents, parts, strict=True)):
        theirs = {str(record["id"]) for record in (part.original or {}).get(table) or ()}
        records += [(str(r["id"]) not in theirs, at, r) for r in document.get(table) or ()]
    used = (str(record["id"]) for *_, record in records)
    free = count(max((int(key) for key in used if key.isdecimal()), default=0) + 1)
    given: dict[Hashable, Any] = {}
    taken: set[str] = set()
    found: list[Json] = [{} for _ in parts]
    for _, at, record in sorted(records, key=lambda entry: entry[0]):
        key = str(record["id"])
        same = str(record["name"]).strip() if table == "categories" else (at, key)
        if same not in given:
            given[same] = next(free) if key in taken else record["id"]
            taken.add(str(given[same]))
        found[at][key] = given[same]
    return found
