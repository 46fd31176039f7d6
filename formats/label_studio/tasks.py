"""The ways in which Label Studio wraps a video's results: tasks, bare results and JSON-MIN."""

import json
from typing import Any

from pydantic import TypeAdapter

from ...memory.errors import InputError
from ...memory.record import Json
from ..exchange import Foreign, has_keys, json_bytes
from ..format import Part
from ..joining import require_distinct

MIN_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
BESIDE_THE_VALUE = ("original_width", "original_height", "image_rotation")


class _Work(Foreign):
    result: list[Any] = []
    was_cancelled: bool = False


class _Task(Foreign):
    data: dict[str, Any] = {}
    file_upload: str | None = None
    annotations: list[_Work | int] = []
    predictions: list[_Work | int] = []
    """The standard export lists only their ids."""


def _tasks(document: Any) -> list[Any]:
    """A bare annotation, or what a model's backend returns, is a task without its data."""
    tasks = document if isinstance(document, list) else [document]
    if _is_min(document):
        return _from_min(tasks)
    return [{"predictions": tasks}] if has_keys(tasks[0], "result") else tasks


def recognises(document: Any) -> bool:
    first = document[0] if isinstance(document, list) and document else document
    kinds = ("annotations", "predictions")
    in_full = has_keys(first, "result") or any(has_keys(first, "data", kind) for kind in kinds)
    return in_full or _is_min(document)


def videos(document: Any) -> list[list[str]]:
    return [
        [name for name in (*task.data.values(), task.file_upload) if name and isinstance(name, str)]
        for task in TypeAdapter(list[_Task]).validate_python(_tasks(document))
    ]


def only(document: Any, index: int) -> Any:
    """JSON-MIN becomes a whole task, since Label Studio does not import it as annotations."""
    if not isinstance(document, list) or has_keys(document[0], "result"):
        return document
    return [_tasks(document)[index]]


def works_of(document: Any) -> list[Json]:
    """People's annotations if there are any, and otherwise the predictions. The last is read."""
    (task,) = _tasks(document)
    done, predicted = (
        [work for work in task.get(kind, []) if isinstance(work, dict)]
        for kind in ("annotations", "predictions")
    )
    return [work for work in done if not work.get("was_cancelled")] or predicted


def join(parts: list[Part]) -> bytes:
    documents = (json.loads(part.content) for part in parts)
    tasks = [task for own in documents for task in (own if isinstance(own, list) else [own])]
    if not all("data" in task for task in tasks):
        raise InputError("some annotations came without the name of a video: export to a folder")
    require_distinct(videos(tasks))
    return json_bytes(tasks)


def _is_region(value: Any) -> bool:
    return has_keys(value, "sequence") or has_keys(value, "x", "y", "width", "height")


def _is_control(values: Any) -> bool:
    return isinstance(values, list) and bool(values) and all(map(_is_region, values))


def _is_min(document: Any) -> bool:
    """JSON-MIN has a row for each annotation: the task's data, and each control's values."""
    return (
        isinstance(document, list)
        and all(isinstance(row, dict) and not {"data", "result"} & row.keys() for row in document)
        and any(_is_control(value) for row in document for value in row.values())
    )


def _from_min(rows: list[Json]) -> list[Json]:
    tasks: dict[str, Json] = {}
    for at, row in enumerate(rows):
        controls = {name: values for name, values in row.items() if _is_control(values)}
        data = {n: v for n, v in row.items() if n not in controls and n not in MIN_BOOKKEEPING}
        fresh = {"id": row.get("id", at + 1), "data": data, "annotations": []}
        results = [_result(name, value) for name, values in controls.items() for value in values]
        tasks.setdefault(str(fresh["id"]), fresh)["annotations"].append({"result": results})
    return list(tasks.values())


def _result(control: str, value: Json) -> Json:
    kind = "rectanglelabels" if "rectanglelabels" in value else "rectangle"
    kind, medium = ("videorectangle", "video") if "sequence" in value else (kind, "image")
    beside = {name: value[name] for name in BESIDE_THE_VALUE if name in value}
    inner = {name: part for name, part in value.items() if name not in beside}
    return {"type": kind, "from_name": control, "to_name": medium, "value": inner} | beside
