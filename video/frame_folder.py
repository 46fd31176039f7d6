"""A folder of numbered pictures as a video, as MOTChallenge, DAVIS and many others ship them."""

import configparser
import json
import math
import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from ..memory import limits
from ..memory.errors import InputError

PICTURES = ".avif .bmp .heic .heif .jpeg .jpg .png .tif .tiff .webp"
SEQINFO = "seqinfo.ini"
SLOWEST, FASTEST = 0.001, 10_000


@dataclass(frozen=True)
class FrameFolder:
    files: list[Path]
    rate: float | None
    """What its seqinfo.ini says, if it has one."""
    flaws: list[str]

    @classmethod
    def at(cls, folder: Path) -> "FrameFolder":
        """`folder` holds the pictures, or a seqinfo.ini that names their subfolder."""
        try:
            info = _sequence_info(folder)
            if (folder / SEQINFO).is_file() and (folder / info["imdir"]).is_dir():
                folder = folder / info["imdir"]
            files = pictures_in(folder)
        except OSError as error:
            raise InputError(str(error.strerror)) from error
        if wanted := [f for f in files if f.suffix.lower() == info.get("imext", "").lower()]:
            files = wanted
        if not files:
            raise InputError("it is a folder, and holds no pictures to take as a video's frames")
        limits.at_most(limits.FRAMES, len(files), "frames")
        flaws = _missing(files)
        if (length := info.get("seqlength", "")).isdecimal() and int(length) != len(files):
            flaws.append(f"{SEQINFO} tells of {length} frames, but the folder has {len(files)}")
        return cls(files, _rate(info.get("framerate")), flaws)


def pictures_in(folder: Path) -> list[Path]:
    """In the order of their numbers, so that 9.jpg comes before 10.jpg."""
    known = PICTURES.split()
    files = (f for f in folder.iterdir() if f.suffix.lower() in known and f.name[0] != ".")
    return sorted(files, key=lambda file: (_words(file), file.name))


def sequence_of(path: Path) -> Path:
    """MOTChallenge keeps every video's frames in an `img1`: the folder above it has the name."""
    above = path.absolute().parent
    inside = path.is_dir() and not (path / SEQINFO).is_file() and _sequence_info(path)
    return above if inside else path


def _words(file: Path) -> list[str | int]:
    parts = re.split(r"([0-9]+)", file.stem.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]


def _missing(files: list[Path]) -> list[str]:
    numbers = [words[-2] for words in map(_words, files) if len(words) > 1]
    steps = [int(b) - int(a) for a, b in pairwise(numbers)]
    if len(numbers) < len(files) or len(set(steps)) < 2:
        return []
    after = files[next(at for at, step in enumerate(steps) if step != min(steps))]
    return [
        f"the pictures' numbers jump after {after.name}, and frames are counted without the jump"
    ]


def _sequence_info(folder: Path) -> dict[str, str]:
    """From the folder's own seqinfo.ini, or from the one above it that names this folder."""
    folder = folder.absolute()
    for file in (folder / SEQINFO, folder.parent / SEQINFO):
        if file.is_file():
            info = {"imdir": "img1"} | _read_ini(file)
            if file.parent == folder or folder.parent / info["imdir"] == folder:
                return info
    return {}


def _read_ini(file: Path) -> dict[str, str]:
    limits.check_bytes(limits.TYPED_BYTES, file.stat().st_size, SEQINFO)
    content = file.read_bytes()
    parser = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=(";", "#"))
    lines = content.decode(json.detect_encoding(content), "replace").splitlines()
    try:
        parser.read_file(map(str.strip, lines), SEQINFO)
    except configparser.Error as error:
        raise InputError(f"{SEQINFO} cannot be read: {' '.join(str(error).split())}") from error
    return {key: value.strip("\"'") for part in parser.values() for key, value in part.items()}


def _rate(text: str | None) -> float | None:
    if not text:
        return None
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not SLOWEST <= rate <= FASTEST:
        raise InputError(f"the frameRate in {SEQINFO} is {text!r}: give a number, such as 29.97")
    return rate
