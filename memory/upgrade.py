"""A memory of format 1, which carried every box and the user's file, as one of format 2."""

from .blobs import Blobs
from .boxes import Boxes
from .header import Original
from .provenance import Change, difference, patched
from .record import Json


def from_format_1(stored: Json, blobs: Blobs) -> Json:
    """The log's rows are converted too, so that undo still reaches back through all of it."""
    old: dict[str, Json | None] = {}
    new: dict[str, Json | None] = {}

    def converted(change: Change) -> Change | list[object]:
        table, key, before, after = change
        if table == "header" and after and "original" in after:
            return [table, key, before, _header(after, blobs)]
        if table != "entities":
            return change
        was = new.get(key)
        old[key] = row = patched(old.get(key), before, after)
        new[key] = row and _track(row, blobs)
        return [table, key, *difference(was, new[key])]

    log = [entry | {"changes": list(map(converted, entry["changes"]))} for entry in stored["log"]]
    return stored | {
        "version": 2,
        "log": log,
        "coverage": {},
        "header": {key: _header(row, blobs) for key, row in stored["header"].items()},
        "entities": {key: new[key] for key in stored["entities"]},
    }


def _track(row: Json, blobs: Blobs) -> Json:
    boxes = Boxes.of_rows([(seen["frame"], *seen["box"]) for seen in row["boxes"]], blobs)
    return {name: row[name] for name in row if name != "boxes"} | {"runs": boxes.stored()}


def _header(row: Json, blobs: Blobs) -> Json:
    original = row["original"] and Original.model_validate(row["original"])
    return row | {"original": original and original.by_reference(blobs).to_json()}
