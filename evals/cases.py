"""A folder of media with ground truth, as cases."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Literal

from ..formats import graph_file
from ..formats.annotations import AnnotationFile
from ..formats.exchange import Incoming
from ..formats.files import blaming
from ..memory.boxes import StoredTrack
from ..memory.errors import InputError
from ..memory.geometry import area
from ..memory.record import Record
from ..memory.scene import Entity, SceneGraph
from ..video.ingest import outline

MEDIA = {".avi", ".gif", ".jpeg", ".jpg", ".mkv", ".mov", ".mp4", ".png", ".ts", ".webm"}
LARGE = 1500
"""Square pixels. Below that, people disagree about what an object is too."""

Size = Literal["large", "small", "all"]


class Query(Record):
    question: str
    answer: str
    options: tuple[str, ...] = ()
    start: int | None = None
    end: int | None = None
    """The frames that it is about, if not all."""
    type: str = ""


class _Extras(Record):
    complete: tuple[str, ...] = ()
    qa: tuple[Query, ...] = ()


@dataclass(frozen=True)
class Case:
    media: Path
    truth: SceneGraph
    complete: bool
    """Whether every entity is labelled. Relations never are: an absent one is no negative."""
    queries: tuple[Query, ...] = ()
    other_sizes: tuple[Entity, ...] = ()
    """What `of_size` left out of the truth. It is still in the picture."""

    @property
    def takes_phantoms(self) -> bool:
        """Whether it is known where nothing is."""
        return bool(self.complete and self.truth.video.width and self.truth.video.height)

    @property
    def has_boxes(self) -> bool:
        return any(entity.boxes for entity in self.truth.entities)

    def of_size(self, size: Size) -> "Case":
        kept = {e.id: e for e in self.truth.entities if e.boxes and fits(e, size)}
        relations = tuple(r for r in self.truth.relations if {r.subject, r.object} <= kept.keys())
        parts = {"entities": tuple(kept.values()), "relations": relations, "claims": ()}
        others = tuple(e for e in self.truth.entities if e.id not in kept)
        return replace(self, truth=self.truth.model_copy(update=parts), other_sizes=others)


def fits(track: Entity | StoredTrack, size: Size) -> bool:
    if size == "all" or not track.boxes:
        return True
    return (median(area(seen.box) for seen in track.boxes) >= LARGE) == (size == "large")


def find_cases(folders: Sequence[Path], limit: int | None = None) -> list[Case]:
    cases = []
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder")
        found = list(islice(_cases_in(folder), limit))
        if not found:
            raise InputError(
                f"{folder} holds no video or picture with ground truth: put NAME.graph.json "
                "beside NAME.mp4, or VidOR's NAME.json or PVSG's pvsg.json anywhere in it"
            )
        cases += found
    return cases


def _cases_in(folder: Path) -> Iterator[Case]:
    files = sorted(folder.rglob("*"))
    published = {path.stem: path for path in files if path.suffix == ".json"}
    pvsg = AnnotationFile(published["pvsg"]) if "pvsg" in published else None
    for media in (path.absolute() for path in files if path.suffix.lower() in MEDIA):
        if (beside := media.with_suffix(".graph.json")).is_file():
            with blaming(beside):
                extras = _Extras.model_validate(json.loads(beside.read_bytes()))
            yield Case(media, graph_file.read(beside), "entities" in extras.complete, extras.qa)
        elif media.suffix.lower() not in (".jpg", ".jpeg", ".png"):
            file = AnnotationFile(published[media.stem]) if media.stem in published else pvsg
            if file and file.holds(media):
                # Both data sets label every object of their vocabulary.
                yield Case(media, file.about(media).read(Incoming(outline(media), file.path)), True)
