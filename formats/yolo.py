"""A YOLO data set: pictures, a text file of boxes for each, and `data.yaml`."""

import sys
from collections.abc import Iterator

import yaml

from ..memory.footage import Footage
from ..memory.geometry import Box, centre, size
from .clips import DataSet
from .format import Format
from .saving import File
from .training import OPTIONS, TRAIN, VAL, TrainingSet, picture_files


def write_set(data: DataSet) -> Iterator[File]:
    training = TrainingSet(data)
    yield "data.yaml", _description(training).encode()
    numbers = {name: number for number, name in enumerate(training.classes)}
    for clip, side, pictures in training.videos():
        for picture in pictures:
            rows = (_row(numbers[e.label], box, clip.job.footage) for e, box in picture.boxes)
            yield f"labels/{side}/{picture.stem}.txt", "".join(rows).encode()
        yield from picture_files(clip, side, pictures)


def _row(number: int, box: Box, footage: Footage) -> str:
    wholes = (footage.width, footage.height) * 2
    shares = (part / whole for part, whole in zip((*centre(box), *size(box)), wholes, strict=True))
    return f"{number} {' '.join(f'{share:.6f}' for share in shares)}\n"


def _description(training: TrainingSet) -> str:
    """With no `path`, the folder can be moved. Trainers refuse a file that has no `val`."""
    val = VAL if VAL in training.sides else f"{TRAIN}  # There is no validation set."
    # Always quoted: YAML's versions disagree on whether `no` or `1e3` is text.
    names = "".join(
        f"  {number}: "
        + yaml.safe_dump(name, default_style='"', allow_unicode=True, width=sys.maxsize)
        for number, name in enumerate(training.classes)
    )
    count = len(training.classes)
    return f"train: images/{TRAIN}\nval: images/{val}\nnc: {count}\nnames:\n{names or '  {}'}"


FORMAT = Format(
    name="yolo",
    title="YOLO",
    write_set=write_set,
    set_options=OPTIONS,
    leaves_out=["which boxes belong to one track"],
)
