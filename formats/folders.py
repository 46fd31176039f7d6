"""A data set's folders: which files are its videos, and which annotations belong to each."""

import json
import os
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product, takewhile
from operator import eq
from pathlib import Path

from ..memory.errors import InputError, listed
from ..video.frame_folder import PICTURES, SEQINFO
from .annotations import AnnotationFile
from .files import blaming
from .registry import readable
from .video_names import folded

VIDEOS = """.3g2 .3gp .asf .avi .dv .f4v .flv .gif .h264 .h265 .hevc .m2ts .m2v .m4v .mjpeg .mjpg
    .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .qt .ts .vob .webm .wmv .y4m"""
ANNOTATIONS = ".json .toml .xml .yaml .yml .zip"
TABLES = ".csv .tsv .txt"
PEEK_BYTES = 4096
LEFT_BY_SYSTEMS = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information")

Places = dict[tuple[str, tuple[str, ...]], list[Path]]
"""Videos by a name, and by the last few folders that they are in."""


@dataclass
class DataSet:
    videos: list[Path]
    graphs: dict[Path, list[Path]] = field(default_factory=dict)
    """By video, the files that could be its annotations."""
    warnings: list[str] = field(default_factory=list)


def survey(
    folder: Path, graphs: Path | None, apart: Collection[Path] = (), fps: float | None = None
) -> DataSet:
    """`graphs` is a folder, or one file that holds many videos. Nothing in `apart` is looked at."""
    found = DataSet([])
    files = list(walk(folder, {path.resolve() for path in apart}, found.warnings))
    sequences = _frame_folders(files, bool(fps))
    files = [
        file
        for file in files
        if not sequences
        or sequences.isdisjoint(file.parents)
        or (file.suffix.lower() in VIDEOS.split())
    ]
    found.videos = [*_of_kind(files, VIDEOS), *sequences]
    pictures = _of_kind(files, PICTURES)
    # Among videos, the other pictures are their thumbnails, frames or masks.
    places, stems = {v.parent for v in found.videos}, {v.with_suffix("") for v in found.videos}
    own = [
        p for p in pictures if not places or (p.parent in places and p.with_suffix("") not in stems)
    ]
    if len(own) < len(pictures):
        found.warnings.append(
            f"{len(pictures) - len(own)} picture(s) were taken for thumbnails, frames or masks, "
            "and passed over"
        )
    found.videos = sorted(found.videos + own)
    if not found.videos:
        raise InputError(f"{folder} holds no video or picture")
    if graphs:
        _match(found, graphs)
    return found


def _frame_folders(files: list[Path], any_pictures: bool) -> set[Path]:
    """Those with a seqinfo.ini, and perhaps every folder that has pictures and no video."""
    described = {file.parent for file in files if file.name == SEQINFO}
    if not any_pictures:
        return described
    plain = {file.parent for file in _of_kind(files, PICTURES)}
    plain -= {file.parent for file in _of_kind(files, VIDEOS)}
    plain = {folder for folder in plain if described.isdisjoint([folder, *folder.parents])}
    # A picture above the frames' folders is a cover, not a video.
    return described | plain - {above for own in plain | described for above in own.parents}


def _annotation_files(folder: Path, warnings: list[str]) -> list[Path]:
    files = list(walk(folder, set(), warnings))
    usual = set(_of_kind(files, ANNOTATIONS))
    own = tuple(format.suffix for format in readable() if format.suffix)
    tables = set(filter(_is_a_format, _of_kind(files, TABLES)))
    return [file for file in files if file in usual or file in tables or file.name.endswith(own)]


def _is_a_format(table: Path) -> bool:
    """Data sets are full of other text files: captions, lists and licences."""
    with suppress(OSError, ValueError), table.open("rb") as file:
        start = file.read(PEEK_BYTES)
        text = start.decode(json.detect_encoding(start), "ignore")
        return any(format.recognises(text) for format in readable())
    return False


def _of_kind(files: list[Path], suffixes: str) -> list[Path]:
    known = suffixes.split()
    return [file for file in files if file.suffix.lower() in known]


def walk(folder: Path, seen: set[Path], warnings: list[str]) -> Iterator[Path]:
    """Through links too, and into each folder once."""
    with blaming(folder):
        next(folder.iterdir(), None)

    def note(error: OSError) -> None:
        warnings.append(f"{error.filename} was passed over: {error.strerror}")

    seen = seen | {folder.resolve()}
    for place, folders, files in os.walk(folder, onerror=note, followlinks=True):
        offered, folders[:] = sorted(folders, key=lambda n: (Path(place, n).is_symlink(), n)), []
        for name in offered:
            real = Path(place, name).resolve()
            if not (name.startswith(".") or name in LEFT_BY_SYSTEMS or real in seen):
                seen.add(real)
                folders.append(name)
        yield from (Path(place, name) for name in sorted(files) if not name.startswith("."))


def _match(found: DataSet, graphs: Path) -> None:
    """By a file's own name first, which spares reading it, and then by the names in it."""
    places: Places = defaultdict(list)
    for video in found.videos:
        for name, end in product({video.name, video.stem}, _ends(video.parent)):
            places[folded(name), end].append(video)
    alone = graphs.is_file()
    files = [graphs] if alone else _annotation_files(graphs, found.warnings)
    named = {file: _named_after(file, places) for file in files}
    _assign(found, [(file, videos) for file, videos in named.items() if videos])
    missing = defaultdict(list)
    for video in (video for video in found.videos if video not in found.graphs):
        missing[folded(video.stem)].append(video)
    held = []
    for file in (file for file in files if missing and not named[file]):
        try:
            held += [(file, videos) for videos in AnnotationFile(file).index.claimants(missing)]
        except InputError as error:
            if alone:
                raise
            found.warnings.append(f"passed over {error}")
    _assign(found, held)
    if not found.graphs:
        raise InputError(
            f"{graphs} has annotations for none of the videos: name each file after its video, "
            f"such as {found.videos[0].stem}.json"
        )


def _assign(found: DataSet, claims: list[tuple[Path, list[Path]]]) -> None:
    """Of several videos that could own a file, those that have another give way."""
    for file, videos in sorted(claims, key=lambda claim: len(claim[1])):
        if len(videos) > 1:
            videos = [video for video in videos if video not in found.graphs]
        if len(videos) > 1:
            raise InputError(
                f"{file} could be the annotations of {listed(videos)}: give each its own file, "
                f"named as {videos[0].name}{file.suffix} and in a subfolder like the video's"
            )
        for video in videos:
            if file not in (own := found.graphs.setdefault(video, [])):
                own.append(file)


def _ends(folder: Path) -> list[tuple[str, ...]]:
    """The longest first."""
    return [folder.parts[at:] for at in range(len(folder.parts) + 1)]


def _named_after(file: Path, places: Places) -> list[Path]:
    """`clip.v2.cvat.xml` is for clip.v2 before clip, and `clip/annotations.xml` is for clip.

    So is MOTChallenge's `clip/gt/gt.txt`.
    Of namesakes, it is for the one whose folder ends most like its own, or else begins so:
    train/labels goes with train/videos.
    """
    words = folded(file.name).split(".")
    names = [(".".join(words[:end]), file.parent) for end in range(len(words) - 1, 0, -1)]
    if words[0] == "annotations":
        names.append((folded(file.parent.name), file.parent.parent))
    if words[0] == folded(file.parent.name) == "gt":
        names.append((folded(file.parent.parent.name), file.parent.parent.parent))
    for name, folder in names:
        if videos := next(filter(None, (places.get((name, end)) for end in _ends(folder))), None):
            alike = [sum(takewhile(bool, map(eq, video.parts, folder.parts))) for video in videos]
            best = max(alike)
            return [video for video, count in zip(videos, alike, strict=True) if count == best]
    return []
