"""A COCO data set to train on: pictures, and a file of annotations for each side of the split."""

from collections.abc import Iterator
from itertools import count

from ...memory.geometry import area
from ...memory.record import Json
from ..clips import DataSet
from ..exchange import json_bytes
from ..saving import File
from ..shapes import tidy, xyxy_to_xywh
from ..training import TrainingSet, picture_files
from .writer import segmentation


def write_set(data: DataSet) -> Iterator[File]:
    training = TrainingSet(data)
    numbers = {name: number for number, name in enumerate(training.classes, 1)}
    categories = [{"id": number, "name": name} for name, number in numbers.items()]
    tables: dict[str, dict[str, list[Json]]] = {
        side: {"videos": [], "images": [], "annotations": []} for side in training.sides
    }
    image_ids, annotation_ids, track_ids = count(1), count(1), count(1)
    for video_id, (clip, side, pictures) in enumerate(training.videos(), 1):
        footage, masks, table = clip.job.footage, clip.job.masks, tables[side]
        size = {"width": footage.width, "height": footage.height}
        table["videos"].append({"id": video_id, "name": clip.name, "session": clip.session} | size)
        tracks = {entity.id: next(track_ids) for entity in clip.job.graph.entities}
        for picture in pictures:
            image = {"id": next(image_ids), "file_name": f"{picture.stem}.jpg"} | size
            table["images"].append(image | {"video_id": video_id, "frame_id": picture.frame})
            table["annotations"] += [
                {
                    "id": next(annotation_ids),
                    "image_id": image["id"],
                    "category_id": numbers[entity.label],
                    "track_id": tracks[entity.id],
                    "entity": entity.id,
                    "bbox": xyxy_to_xywh(box),
                    "area": tidy(area(box)),
                    "iscrowd": 0,
                    "segmentation": [],
                }
                | (segmentation(mask) if (mask := masks.get((entity.id, picture.frame))) else {})
                for entity, box in picture.boxes
            ]
        bare = (e.id for p in pictures for e, _ in p.boxes if (e.id, p.frame) not in masks)
        clip.job.omit("masks on some pictures, where there are none, for", bare if masks else ())
        yield from picture_files(clip, side, pictures)
    for side, table in tables.items():
        document = {"info": {}, "licenses": [], "categories": categories} | table
        yield f"annotations/instances_{side}.json", json_bytes(document)
