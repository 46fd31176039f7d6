"""COCO, for a picture or for a video's frames. Boxes are x, y, width, height."""

import re
from pathlib import PurePosixPath
from typing import Any

from pydantic import Field, field_validator

from ...memory.errors import InputError
from ...memory.footage import Footage
from ...memory.geometry import Box, centre
from ...memory.masks import Mask
from ...memory.record import Json
from ...memory.sampling import Sampling
from ..exchange import WITH_MASKS, Foreign, Frame, Incoming, has_keys
from ..outlines import UNREADABLE, mask_of_counts, mask_of_polygons
from ..shapes import around_turned, xywh_to_xyxy

FRAME_NAME = re.compile(r"(.*?)[-_ .]?(?<![0-9])([0-9]{1,8})")
"""COCO's own pictures have twelve digits."""
NO_VIDEOS_NAME = re.compile(r"|\.|frames?|(jpeg)?(images?|imgs?)[0-9]?", re.IGNORECASE)
NO_TRACK = ("-1", "-1.0")


class _Image(Foreign):
    id: str
    file_name: str = ""
    width: int | None = None
    height: int | None = None
    video_id: str | None = None
    frame_id: Frame | None = None
    frame_index: Frame | None = None
    prev_image_id: str | None = None

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.file_name.replace("\\", "/"))

    @property
    def frame(self) -> int | None:
        named = FRAME_NAME.fullmatch(self.path.stem)
        known = (self.frame_index, self.frame_id, int(named[2]) if named else None)
        return next((frame for frame in known if frame is not None), None)

    @property
    def sequence(self) -> tuple[str | None, str]:
        """What the frames of one video have in common: its id, and its name in their paths."""
        named = FRAME_NAME.fullmatch(self.path.stem)
        words = (*self.path.parent.parts, named[1] if named else "")
        return self.video_id, "/".join(w for w in words if not NO_VIDEOS_NAME.fullmatch(w))


class _Video(Foreign):
    id: str
    name: str = ""
    file_name: str = ""


class _Details(Foreign):
    """What CVAT puts under `attributes`."""

    track_id: str | None = None
    rotation: Any = None


class _Annotation(Foreign):
    id: str
    image_id: str
    category_id: str
    bbox: tuple[float, float, float, float]
    score: float | None = None
    segmentation: Any = None
    iscrowd: Any = 0
    track_id: str | None = None
    instance_id: str | None = None
    attributes: _Details | None = None

    @field_validator("attributes", mode="before")
    @classmethod
    def _only_a_table(cls, attributes: Any) -> Any:
        return None if isinstance(attributes, list) else attributes

    def track(self, edition: int) -> str | None:
        """Trackers' data sets, COCO-VID and CVAT each have their own place for it. -1 is none."""
        ids = self.track_id, self.instance_id, self.attributes and self.attributes.track_id
        return next((key for key in ids if key and (edition == 1 or key not in NO_TRACK)), None)

    def box(self, edition: int) -> Box:
        box, angle = xywh_to_xyxy(*self.bbox), self.attributes and self.attributes.rotation
        turned = edition > 1 and isinstance(angle, int | float)
        return around_turned(box, float(angle or 0), centre(box)) if turned else box

    def mask(self, width: int, height: int) -> Mask | None:
        if isinstance(outline := self.segmentation, list):
            return mask_of_polygons(outline, width, height)
        if isinstance(outline, dict) and outline.get("size") == [height, width]:
            return mask_of_counts(outline.get("counts"), width, height)
        return None


class _Category(Foreign):
    id: str
    name: str


class _Index(Foreign):
    images: list[_Image] = Field(min_length=1)
    videos: list[_Video] | None = None
    annotations: list[Any]


class File(Foreign):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def recognises(document: Any) -> bool:
    return has_keys(document, "images", "annotations")


def videos(document: Json) -> list[list[str]]:
    """Its videos, or else its pictures and then the videos that they are the frames of."""
    file = _Index.model_validate(document)
    if file.videos:
        return [[name for name in (v.file_name, v.name) if name] for v in file.videos]
    pictures = [[image.file_name or image.id] for image in file.images]
    return pictures + [names for names, _ in _sequences(file.images)]


def _sequences(images: list[_Image]) -> list[tuple[list[str], list[int]]]:
    """The names of each, and the places of its images. One with no name fits any video."""
    if any(image.frame is None for image in images):
        return []
    groups: dict[tuple[str | None, str], list[int]] = {}
    for at, image in enumerate(images):
        groups.setdefault(image.sequence, []).append(at)
    found = [([name or f"video {key}"], places) for (key, name), places in groups.items()]
    numbered = all(
        image.frame_id is not None
        or image.frame_index is not None
        or NO_VIDEOS_NAME.fullmatch(image.path.stem.rstrip("0123456789").rstrip("-_ ."))
        for image in images
    )
    one_video = len({image.video_id for image in images}) == 1 and (
        len(groups) == 1 or len({image.frame for image in images}) == len(images)
    )
    if not (numbered and one_video):
        return found
    return [*(found if len(found) > 1 else []), ([], list(range(len(images))))]


def only(document: Json, index: int) -> Json:
    images, part = document["images"], {}
    if document.get("videos"):
        part["videos"] = [video := document["videos"][index]]
        alone = len(document["videos"]) == 1
        images = [
            image for image in images if alone or str(image.get("video_id")) == str(video["id"])
        ]
    elif index < len(images):
        images = [images[index]]
    else:
        _, places = _sequences(_Index.model_validate(document).images)[index - len(images)]
        images = [images[at] for at in places]
    all_ids, ids = ({str(image["id"]) for image in some} for some in (document["images"], images))
    annotations = []
    for at, record in enumerate(document["annotations"]):
        if not has_keys(record, "image_id"):
            raise InputError(f"annotations.{at} has no image_id")
        # One that belongs to no image stays, so that reading names it.
        if (key := str(record["image_id"])) in ids or key not in all_ids:
            annotations.append(record)
    return document | part | {"images": images, "annotations": annotations}


def first_frame_of(file: File, footage: Footage, edition: int) -> int:
    """1 if the numbers would otherwise pass the video's end, or if they are MOTChallenge's."""
    frames = {image.frame: image for image in file.images if image.frame is not None}
    if edition == 1 or not frames or 0 in frames:
        return 0
    from_mot = any(image.path.parent.name == "img1" for image in file.images)
    begins = 1 in frames and frames[1].prev_image_id == "-1"
    return int(max(frames) == footage.frames or from_mot or begins)


def frames_of(file: File, footage: Footage, edition: int) -> dict[str, int]:
    if len(file.images) == 1 and (footage.frames == 1 or not _is_a_frame(file.images[0], edition)):
        return {file.images[0].id: 0}
    if unplaced := [image.id for image in file.images if image.frame is None]:
        raise InputError(f"image {unplaced[0]} has no frame_id")
    first = first_frame_of(file, footage, edition)
    return {image.id: (image.frame or 0) - first for image in file.images}


def _is_a_frame(image: _Image, edition: int) -> bool:
    """A lone picture that has the video's name, number and all, is its first frame."""
    plain = r"(frame_?|(?!0.))[0-9]{1,7}" if edition == 1 else r"(frame_?)?[0-9]{1,8}"
    stated = image.frame_id is not None or image.frame_index is not None
    return stated or bool(re.fullmatch(plain, image.path.stem))


def places_of(file: File, footage: Footage, edition: int) -> list[tuple[str, int] | None]:
    """For each annotation, its entity and its frame. A crowd is no entity."""
    frames = frames_of(file, footage, edition)
    tracks = {a.track(edition) for a in file.annotations}
    return [
        ((a.track(edition) or (f"a{a.id}" if a.id in tracks else a.id)).strip(), frames[a.image_id])
        if a.image_id in frames and not (edition > 1 and a.iscrowd in (1, "1"))
        else None
        for a in file.annotations
    ]


def to_graph(document: Json, job: Incoming) -> Json:
    file = File.model_validate(document)
    labels = {category.id: category.name for category in file.categories}
    job.labels += labels.values()
    sizes = {(image.width, image.height) for image in file.images}
    width, height = max(
        sizes, key=lambda s: s != (job.footage.width, job.footage.height), default=(0, 0)
    )
    entities: dict[str, Json] = {}
    unreadable = []
    places, mixed = places_of(file, job.footage, job.edition), []
    for record, place in zip(file.annotations, places, strict=True):
        if place is None:
            continue
        if (label := labels.get(record.category_id)) is None:
            raise InputError(
                f"annotation {record.id} has the unlisted category {record.category_id}"
            )
        if place[0] in entities and not record.track(job.edition):
            raise InputError(f"the annotation id {record.id} is used twice")
        fresh: Json = {"id": place[0], "label": label, "score": record.score, "boxes": []}
        entity = entities.setdefault(place[0], fresh)
        mask = None
        if record.segmentation and job.edition >= WITH_MASKS:
            mask = record.mask(width or job.footage.width, height or job.footage.height)
            unreadable += [place[0]] * (mask is None)
        entity["boxes"].append({"frame": place[1], "box": record.box(job.edition), "mask": mask})
        mixed += [place[0]] * (label != entity["label"])
    job.warn(UNREADABLE, unreadable)
    job.warn("the first category is taken for tracks that change it", mixed)
    frames = frames_of(file, job.footage, job.edition)
    unread = [a for a, place in zip(file.annotations, places, strict=True) if place is None]
    lost = (a.id for a in unread if a.image_id not in frames)
    job.warn("annotations for an image that is not listed are not read", lost)
    job.warn("crowds are kept, but not checked", (a.id for a in unread if a.image_id in frames))
    if len(file.images) > 1 and min(image.frame or 0 for image in file.images) == 1:
        first = first_frame_of(file, job.footage, job.edition)
        job.warnings.append(f"the images' numbers begin at 1, which is taken for frame {1 - first}")
    # Some files list only the frames that have a box, and then a gap is a hole.
    sampled = Sampling.guessed([sorted(set(frames.values()))]).step > 1
    job.sampling = Sampling.on(frames.values()) if sampled else Sampling()
    return {"video": {"width": width, "height": height}, "entities": list(entities.values())}
