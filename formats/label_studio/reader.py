"""Label Studio's JSON. Coordinates are percentages; frames count from 1 at the set-up's rate."""

from typing import Any, Literal

from pydantic import Field

from ...memory import limits
from ...memory.claims import UNKNOWN_LABEL
from ...memory.errors import InputError
from ...memory.footage import Footage
from ...memory.record import Json
from ...memory.sampling import Sampling
from ..exchange import Foreign, Incoming
from ..scaling import same_shape
from .sequences import Key, Player, Rectangle
from .tasks import works_of

REGIONS = ("videorectangle", "rectanglelabels", "rectangle")
UNNAMED_RELATION = "related to"
TIME_SLACK = 0.002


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


class _Results(Foreign):
    result: list[Result]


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
    if not works:
        job.warnings.append("the task has no annotation, and no prediction beyond an id")
    work = works[-1] if works else {}
    results = results_of(work)
    rate = rate_of(results, footage)
    if rate is None and any(result.value.sequence for result in results):
        job.warnings.append("the file does not tell its frame rate, so the video's own is taken")
    if any(key.frame == 0 for result in results for key in result.value.sequence):
        job.warnings.append(
            "Label Studio counts frames from 1, so a key on frame 0 is put on the first frame"
        )
    player, job.sampling = Player(rate or footage.rate, footage, job.edition), Sampling()
    entities: dict[str, Json] = {}
    video, total, own_sizes = {}, 0, ((footage.width, footage.height), footage.stored_size)
    for result, raw in zip(results, work.get("result", []), strict=True):
        if result.type not in REGIONS or result.id is None:
            continue
        if result.type == "videorectangle":
            boxes = player.boxes(result.value.sequence)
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
        if width and height and not same_shape((width, height), footage):
            video = {"width": width, "height": height}
        elif width and height and (width, height) not in own_sizes:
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
