"""Writing Label Studio's JSON: one task, with one annotation."""

from ...memory.footage import Footage
from ...memory.record import Json
from ...memory.scene import Entity
from ..exchange import Outgoing, json_bytes
from ..shapes import tidy
from .keying import Keying, percentages
from .reader import REGIONS, Result, rate_of, results_of, triples_of, whole_span
from .sequences import Player
from .tasks import works_of


def write(job: Outgoing) -> bytes:
    footage, medium = job.footage, "video" if job.footage.frames > 1 else "image"
    document = job.original or [{"data": {medium: job.video.name}}]
    if not works_of(document):
        task = document[0] if isinstance(document, list) else document
        task["annotations"] = [*task.get("annotations", []), {"result": []}]
    work = works_of(document)[-1]
    old = list(zip(results_of(work), work.get("result", []), strict=True))
    results = [result for result, _ in old]
    # With a variable rate, the fastest is the one at which every frame has a number of its own.
    rate = (rate_of(results, footage) or footage.rate) if old else footage.fastest_rate
    if not old and medium == "video":
        job.left_out.append(f'the frame rate: give the Video tag frameRate="{tidy(rate)}"')
    before, keying = job.lineage.before, Keying(job, Player(rate, footage, job.edition), old)
    standing = {e.id: e for e in job.graph.entities if e.boxes or e.id in before}
    own: dict[str | None, list[tuple[Result, Json]]] = {}
    for result, raw in old:
        own.setdefault(result.id, []).append((result, raw))
        # Without ids a region is known by its place, which a removal would change.
        if result.id and before.keys() - standing.keys():
            raw.setdefault("id", result.id)
    model = next((raw for result, raw in old if result.type in REGIONS), None)
    added = []
    for key, entity in standing.items():
        if key not in before:
            added.append(_new_region(entity, footage, rate, model))
            own[key] = [(results_of({"result": added[-1:]})[0], added[-1])]
        added += _update(entity, before.get(key), own[key], keying, footage)
    added += _relations(job, standing, old)
    work["result"] = [
        raw for result, raw in old if raw and (result.id in standing or result.id not in before)
    ] + added
    job.omit("entities with no box", (e.id for e in job.graph.entities if e.id not in standing))
    job.omit(f"the exact boxes (the file counts {rate:g} frames a second) of", keying.inexact)
    job.omit_exact_boxes()
    job.omit_relation_details()
    return json_bytes(document)


def _new_region(entity: Entity, footage: Footage, rate: float, model: Json | None) -> Json:
    region: Json = {"id": entity.id} | ({} if entity.score is None else {"score": entity.score})
    if footage.frames == 1 and entity.boxes[-1].frame == 0:
        region |= {"type": "rectanglelabels", "from_name": "label", "to_name": "image"}
        region |= {"original_width": footage.width, "original_height": footage.height}
        region["value"] = {"rectanglelabels": [entity.label]}
    else:
        seconds = footage.time_of(footage.frames - 1) + 1 / rate
        length = {"framesCount": round(seconds * rate), "duration": tidy(seconds)}
        region |= {"type": "videorectangle", "from_name": "box", "to_name": "video"}
        region["value"] = length | {"labels": [entity.label]}
    if model and model["type"] == region["type"]:
        region |= {name: model[name] for name in ("from_name", "to_name") if name in model}
    return region


def _update(
    entity: Entity,
    was: Entity | None,
    own: list[tuple[Result, Json]],
    keying: Keying,
    footage: Footage,
) -> list[Json]:
    """Change a region's results in place, empty those that go, and give those that are new."""
    result, region = next(pair for pair in own if pair[0].type in REGIONS)
    value = region.setdefault("value", {})
    if was is None or was.boxes != entity.boxes:
        if result.type == "videorectangle":
            value["sequence"] = keying.sequence(entity)
        else:
            for _, raw in own:
                if entity.boxes and (raw is region or "x" in raw.get("value", {})):
                    raw["value"] |= percentages(entity.boxes[0].box, footage)
    if was and was.label != entity.label:
        values = [raw.get("value", {}) for _, raw in own]
        lists = [v[name] for v in values for name in ("labels", "rectanglelabels") if v.get(name)]
        for labels in lists or [value.setdefault("labels", [])]:
            labels[:1] = [entity.label]
    if was and was.attributes == entity.attributes:
        return []
    choices: dict[str, list[str]] = {}
    for attribute in entity.attributes:
        choices.setdefault(attribute.name, []).append(attribute.value)
    for described, raw in own:
        if described.value.choices and (name := described.from_name.strip()) in choices:
            raw["value"]["choices"] = choices.pop(name)
        elif described.value.choices and raw is not region:
            raw.clear()
    region.setdefault("id", entity.id)
    shared = {"id": entity.id, "type": "choices", "to_name": region.get("to_name", "video")}
    return [
        shared | {"from_name": n, "value": {"choices": values}} for n, values in choices.items()
    ]


def _relations(
    job: Outgoing, standing: dict[str, Entity], old: list[tuple[Result, Json]]
) -> list[Json]:
    """Label Studio drops a second relation on one ordered pair, so each pair's are merged."""
    relations = [r for r in job.graph.relations if {r.subject, r.object} <= standing.keys()]
    job.omit(
        "the relations",
        (r.id for r in job.graph.relations if not {r.subject, r.object} <= standing.keys()),
    )
    frames = {
        key: [seen.frame for seen in e.boxes[:1] + e.boxes[-1:]] for key, e in standing.items()
    }
    job.omit(
        "the spans of",
        (
            r.id
            for r in relations
            if (r.start, r.end) != whole_span([frames[r.subject], frames[r.object]], job.footage)
        ),
    )
    wanted = dict.fromkeys((r.subject, r.predicate, r.object) for r in relations)
    links = [(result, raw) for result, raw in old if result.type == "relation"]
    whole = [all(triple in wanted for triple in triples_of(result)) for result, _ in links]
    kept = {
        t
        for (result, _), stays in zip(links, whole, strict=True)
        if stays
        for t in triples_of(result)
    }
    missing: dict[tuple[str, str], list[str]] = {}
    for subject, predicate, object_ in (triple for triple in wanted if triple not in kept):
        missing.setdefault((subject, object_), []).append(predicate)
    for (result, raw), stays in zip(links, whole, strict=True):
        pair = result.from_id, result.to_id
        pair = pair[::-1] if result.direction == "left" else pair
        if result.direction != "bi" and pair in missing:
            raw["labels"] = [t[1] for t in triples_of(result) if stays] + missing.pop(pair)
        elif not stays:
            raw.clear()
    return [
        {"type": "relation", "from_id": a, "to_id": b, "direction": "right", "labels": labels}
        for (a, b), labels in missing.items()
    ]
