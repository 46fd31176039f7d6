"""Label Studio's JSON. Coordinates are percentages; frames count from 1 at the set-up's rate."""

from itertools import pairwise
from typing import Any, Literal

from pydantic import Field, TypeAdapter

from ..memory import limits
from ..memory.claims import UNKNOWN_LABEL
from ..memory.errors import InputError
from ..memory.footage import Footage
from ..memory.geometry import Box
from ..memory.record import Json
from .exchange import Foreign, Frame, Incoming, around_turned, has_keys

TITLE = "Label Studio"
REGIONS = ("videorectangle", "rectanglelabels", "rectangle")
UNNAMED_RELATION = "related to"
TIME_SLACK = 0.002


class Rectangle(Foreign):
    x: float
    y: float
    width: float
    height: float
    rotation: float | None = 0

    def box(self, footage: Footage) -> Box:
        x, y = self.x * footage.width / 100, self.y * footage.height / 100
        far = x + self.width * footage.width / 100, y + self.height * footage.height / 100
        x1, y1, x2, y2 = around_turned((x, y, *far), self.rotation or 0, (x, y))
        # A box that was dragged up or to the left has a negative size.
        return _thousandths(min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2))


class Key(Rectangle):
    frame: Frame = Field(ge=1)
    enabled: bool = True
    """False ends the track, after this frame."""
    time: float | None = None


class _Value(Foreign):
    labels: list[str] = []
    rectanglelabels: list[str] = []
    choices: list[str] = []
    sequence: list[Key] = []
    frames: float | None = Field(None, alias="framesCount")
    duration: float | None = None


class Result(Foreign):
    id: str | None = None
    type: str
    from_name: str = ""
    score: float | None = None
    original_width: int | None = None
    original_height: int | None = None
    value: _Value = _Value()
    from_id: str = ""
    to_id: str = ""
    direction: Literal["right", "left", "bi"] = "right"
    labels: list[str] | None = None


class _Work(Foreign):
    result: list[Any] = []
    was_cancelled: bool = False


class _Task(Foreign):
    data: dict[str, Any] = {}
    file_upload: str | None = None
    annotations: list[_Work] = []
    predictions: list[_Work] = []


class _Results(Foreign):
    result: list[Result]


def _thousandths(x1: float, y1: float, x2: float, y2: float) -> Box:
    return round(x1, 3), round(y1, 3), round(x2, 3), round(y2, 3)


def _tasks(document: Any) -> list[Any]:
    """A bare annotation, or what a model's backend returns, is a task without its data."""
    tasks = document if isinstance(document, list) else [document]
    return [{"predictions": tasks}] if has_keys(tasks[0], "result") else tasks


def recognises(document: Any) -> bool:
    first = document[0] if isinstance(document, list) and document else document
    kinds = ("annotations", "predictions")
    return has_keys(first, "result") or any(has_keys(first, "data", kind) for kind in kinds)


def videos(document: Any) -> list[list[str]]:
    return [
        [name for name in (*task.data.values(), task.file_upload) if name and isinstance(name, str)]
        for task in TypeAdapter(list[_Task]).validate_python(_tasks(document))
    ]


def only(document: Any, index: int) -> Any:
    if not isinstance(document, list) or has_keys(document[0], "result"):
        return document
    return [document[index]]


def works_of(document: Any) -> list[Json]:
    """People's annotations if there are any, and otherwise the predictions. The last is read."""
    (task,) = _tasks(document)
    done = [work for work in task.get("annotations", []) if not work.get("was_cancelled")]
    return done or list(task.get("predictions", []))


def results_of(work: Json) -> list[Result]:
    """Each region with an id: a model's backend gives none."""
    results = _Results.model_validate({"result": work.get("result", [])}).result
    taken = {result.id for result in results}
    for place, result in enumerate(results, 1):
        if result.id is None and result.type in REGIONS:
            result.id = f"e{place}" if f"e{place}" not in taken else f"region{place}"
        result.id = result.id and result.id.strip()
    return results


def rate_of(results: list[Result], footage: Footage) -> float | None:
    """The rate at which the set-up counted frames. None if nothing tells."""
    keys = [key for result in results for key in result.value.sequence]
    timed = sorted({(key.frame, key.time) for key in keys if key.time is not None})
    # Label Studio itself writes time = frame / rate; some converters count the time from 0.
    for lag in (0, 1):
        if timed and all(abs((n - lag) / footage.rate - time) < TIME_SLACK for n, time in timed):
            return footage.rate
    if timed:
        (first, start), (last, end) = timed[0], timed[-1]
        if (
            last > first
            and end > start
            and abs(first - start * (last - first) / (end - start)) > 0.5
        ):
            return (last - first) / (end - start)
        if end > 0:
            return last / end
    for value in (result.value for result in results):
        if value.frames and value.duration and value.frames > 0 < value.duration:
            return footage.rate if value.frames == footage.frames else value.frames / value.duration
    return None


def frame_at(number: int, rate: float, footage: Footage) -> int:
    """The video's frame for one of Label Studio's."""
    frame = round(footage.position_at((number - 1) / rate))
    limits.at_most(limits.FRAMES, frame, "frames")
    # At a faster rate, the last numbers still show the last frame.
    late = footage.position_at((number - 1) / rate) < footage.frames
    return min(frame, footage.frames - 1) if late else frame


def _boxes(keys: list[Key], rate: float, footage: Footage) -> dict[int, Box]:
    """As Label Studio shows them: filled in from key to key, and on to the end unless ended."""
    placed = {
        frame_at(key.frame, rate, footage): key for key in sorted(keys, key=lambda k: k.frame)
    }
    boxes = {frame: key.box(footage) for frame, key in placed.items()}
    for first, last in pairwise([*placed, None]):
        if first is None or not placed[first].enabled:
            continue
        stop = footage.frames if last is None else last
        limits.at_most(limits.BOXES, len(boxes) + stop - first, "boxes")
        pairs = list(zip(boxes[first], boxes[first if last is None else last], strict=True))
        for frame in range(first + 1, stop):
            share = (frame - first) / (stop - first)
            boxes[frame] = _thousandths(*(a + (b - a) * share for a, b in pairs))
    return boxes


def whole_span(frames: list[list[int]], footage: Footage) -> tuple[int, int]:
    """A relation has no span here, so it is taken to hold while both of its ends are there."""
    start = max(min(own, default=0) for own in frames)
    end = min(max(own, default=footage.frames - 1) for own in frames)
    return min(start, end), max(start, end)


def triples_of(result: Result) -> list[tuple[str, str, str]]:
    forward = result.from_id.strip(), result.to_id.strip()
    pairs = {"right": [forward], "left": [forward[::-1]], "bi": [forward, forward[::-1]]}
    labels = result.labels or [UNNAMED_RELATION]
    return [(a, label.strip(), b) for label in labels for a, b in pairs[result.direction]]


def to_graph(document: Any, job: Incoming) -> Json:
    footage, works = job.footage, works_of(document)
    if len(works) > 1:
        job.warnings.append(f"the task has {len(works)} annotations, and the last is read")
    work = works[-1] if works else {}
    results = results_of(work)
    rate = rate_of(results, footage)
    if rate is None and any(result.value.sequence for result in results):
        job.warnings.append("the file does not tell its frame rate, so the video's own is taken")
    entities: dict[str, Json] = {}
    video, total = {}, 0
    for result, raw in zip(results, work.get("result", []), strict=True):
        if result.type not in REGIONS or result.id is None:
            continue
        if result.type == "videorectangle":
            boxes = _boxes(result.value.sequence, rate or footage.rate, footage)
        else:
            boxes = {0: Rectangle.model_validate(raw.get("value")).box(footage)}
        limits.at_most(limits.BOXES, total := total + len(boxes), "boxes")
        if result.id in entities:
            raise InputError(f"the region id {result.id!r} is used twice")
        entities[result.id] = {
            "id": result.id,
            "score": result.score,
            "boxes": [{"frame": frame, "box": box} for frame, box in boxes.items()],
            "attributes": [],
        }
        # Percentages fit any size of the same shape.
        width, height = result.original_width, result.original_height
        if width and height and abs(width * footage.height / (height * footage.width) - 1) > 0.02:
            video = {"width": width, "height": height}
        elif width and height and (width, height) != (footage.width, footage.height):
            job.warnings.append(f"the boxes were drawn at {width}x{height}, and are scaled to fit")
    _describe(entities, results, job)
    triples = [t for result in results if result.type == "relation" for t in triples_of(result)]
    limits.at_most(limits.CLAIMS, len(triples), "claims")
    frames = {key: [seen["frame"] for seen in e["boxes"]] for key, e in entities.items()}
    relations = [
        {"id": f"r{number}", "subject": a, "predicate": predicate, "object": b}
        | dict(
            zip(
                ("start", "end"),
                whole_span([frames.get(a, []), frames.get(b, [])], footage),
                strict=True,
            )
        )
        for number, (a, predicate, b) in enumerate(triples, 1)
    ]
    return {"video": video, "entities": list(entities.values()), "relations": relations}


def _describe(entities: dict[str, Json], results: list[Result], job: Incoming) -> None:
    """A region's labels and choices may stand in further results under its id."""
    labels: dict[str, list[str]] = {key: [] for key in entities}
    unread = []
    for result in results:
        if result.id in entities:
            labels[result.id] += result.value.labels + result.value.rectanglelabels
            entities[result.id]["attributes"] += [
                {"name": result.from_name, "value": choice} for choice in result.value.choices
            ]
        elif result.type != "relation":
            unread.append(result.type)
    for key, entity in entities.items():
        entity["label"] = next(iter(labels[key]), UNKNOWN_LABEL)
    job.warn(
        "only the first label is checked of", (k for k, own in labels.items() if len({*own}) > 1)
    )
    job.warn("results of other kinds are kept, but not checked", unread)
