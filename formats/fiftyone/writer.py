"""The folder: the media, a document for each of them and for each frame, and the schema."""

import random
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...memory.record import Json
from ...video.movie import is_plain_movie, write_movie
from ...video.pictures import to_jpeg
from ...video.reader import Pixels
from ...video.recovery import find_source
from ..clips import Clip, DataSet
from ..exchange import json_bytes
from ..saving import File
from .labels import Labels, new_id
from .schema import metadata


def write_set(data: DataSet) -> Iterator[File]:
    classes: set[str] = set()
    # A data set has one kind of media, so among videos a picture is a video of one frame.
    pictures = True
    for clip in data.with_frames():
        classes |= {entity.label for entity in clip.job.graph.entities}
        pictures = pictures and clip.job.footage.frames == 1
    yield "metadata.json", json_bytes(metadata(sorted(classes), pictures))
    samples: list[bytes] = []
    frames: list[bytes] = []
    for clip in data.with_frames():
        labels, path = Labels(clip), f"data/{clip.name}.{'jpg' if pictures else 'mp4'}"
        sample = _sample(clip, path, pictures) | {"suspect_count": len(labels.asked)}
        samples.append(
            json_bytes(sample | (labels.of_picture() if pictures else labels.of_video()))
        )
        frames += [
            json_bytes({"_id": new_id(), "_sample_id": sample["_id"], "frame_number": n + 1} | own)
            for n, own in ({} if pictures else labels.of_frames()).items()
        ]
        yield path, partial(_save_picture if pictures else _save_video, clip)
    yield "samples.json", b'{"samples": [%b]}' % b",\n".join(samples)
    if not pictures:
        yield "frames.json", b'{"frames": [%b]}' % b",\n".join(frames)


def _sample(clip: Clip, path: str, pictures: bool) -> Json:
    footage, counts = clip.job.footage, clip.memory.status_counts()
    width, height = footage.width, footage.height
    picture = {"_cls": "ImageMetadata", "mime_type": "image/jpeg", "width": width, "height": height}
    video = {
        "_cls": "VideoMetadata",
        "mime_type": "video/mp4",
        "frame_width": width + width % 2,
        "frame_height": height + height % 2,
        "frame_rate": footage.rate,
        "total_frame_count": footage.frames,
        "duration": footage.frames / footage.rate,
    }
    return {
        "_id": new_id(),
        "_media_type": "image" if pictures else "video",
        "_rand": 0.999 + random.random() / 1000,  # What FiftyOne shuffles by, in its own range.
        "filepath": path,
        "tags": [],
        "metadata": picture if pictures else video,
        "session": clip.session,
        "source": footage.source,
        "undecided": counts["unverified"] + counts["escalated"],
    }


def _save_picture(clip: Clip, path: Path) -> None:
    path.write_bytes(to_jpeg(clip.copy.exact_frame(0)))


def _save_video(clip: Clip, path: Path) -> None:
    """FiftyOne's player finds a frame by a steady rate, so any other video is made steady."""
    footage = clip.job.footage
    if (source := find_source(clip.copy.path, footage)) and is_plain_movie(source, footage):
        shutil.copyfile(source, path)
        return

    def pictures() -> Iterator[Pixels]:
        for number, picture in clip.copy.exact_frames(range(footage.frames)):
            yield picture
            clip.progress("Writing the video", number + 1, footage.frames)

    write_movie(path, pictures(), [n / footage.rate for n in range(footage.frames + 1)])
