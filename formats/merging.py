"""Several videos' exports as one file, in the formats that hold many."""

import json
from collections import Counter
from collections.abc import Callable, Hashable
from itertools import count
from typing import Any, NamedTuple

from ..memory.errors import InputError, listed
from ..memory.record import Json
from .annotations import READERS
from .exchange import json_bytes


class Part(NamedTuple):
    document: Any
    """One video's export."""
    original: Any
    """That video's part of the user's file, if the file was in this format."""


def merge(format: str, parts: list[bytes], originals: list[Any]) -> bytes:
    documents = map(json.loads, parts)
    merged = MERGERS[format]([Part(*pair) for pair in zip(documents, originals, strict=True)])
    names = Counter(own[0] for own in READERS[format].videos(merged) if own)
    if twice := [name for name, times in names.items() if times > 1]:
        raise InputError(
            f"one file could not tell the videos named {listed(twice)} apart: export to a folder"
        )
    return json_bytes(merged)


def _joined(values: list[Any]) -> Any:
    """Lists as their union, tables key by key, and of anything else the first."""
    if all(isinstance(value, dict) for value in values):
        keys = dict.fromkeys(key for value in values for key in value)
        return {key: _joined([value[key] for value in values if key in value]) for key in keys}
    if all(isinstance(value, list) for value in values):
        unique = {json.dumps(item, sort_keys=True): item for value in values for item in value}
        return list(unique.values())
    return values[0]


def _pvsg(parts: list[Part]) -> Json:
    merged: Json = _joined([part.document | {"data": []} for part in parts])
    return merged | {"data": [video for part in parts for video in part.document["data"]]}


def _label_studio(parts: list[Part]) -> list[Json]:
    tasks = [task for own, _ in parts for task in (own if isinstance(own, list) else [own])]
    if not all("data" in task for task in tasks):
        raise InputError("some annotations came without the name of a video: export to a folder")
    return tasks


def _coco(parts: list[Part]) -> Json:
    documents: list[Json] = [part.document for part in parts]
    if any(document.get("videos") or len(document["images"]) > 1 for document in documents):
        for document in documents:
            _name_video(document)
    for table, pointer, pointing in (
        ("videos", "video_id", ("images", "annotations")),
        ("images", "image_id", ("annotations",)),
        ("categories", "category_id", ("annotations",)),
        ("annotations", "", ()),
    ):
        for document, ids in zip(documents, _new_ids(parts, table), strict=True):
            for records, key in ((table, "id"), *((name, pointer) for name in pointing)):
                for record in document.get(records) or ():
                    if key in record:
                        record[key] = ids.get(str(record[key]), record[key])
    merged: Json = _joined(documents)
    return merged | {"categories": list({c["id"]: c for c in merged["categories"]}.values())}


def _name_video(document: Json) -> None:
    """Among videos, an image that belongs to none would be lost."""
    if not document.get("videos"):
        if len(document["images"]) > 1:
            raise InputError("some frames came without the name of a video: export to a folder")
        document["videos"] = [{"id": 1, "name": document["images"][0].get("file_name", "")}]
    for image in document["images"]:
        image["video_id"] = document["videos"][0]["id"]


def _new_ids(parts: list[Part], table: str) -> list[Json]:
    """For each part, its ids as they are in the whole. Those of the user's files give way last."""
    records = []
    for at, (document, original) in enumerate(parts):
        theirs = {str(record["id"]) for record in (original or {}).get(table) or ()}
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


MERGERS: dict[str, Callable[[list[Part]], Any]] = {
    "coco": _coco,
    "label-studio": _label_studio,
    "pvsg": _pvsg,
}
