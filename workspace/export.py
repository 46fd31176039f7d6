"""Writing a memory out."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from pydantic import Field, computed_field

from ..formats.annotations import Annotations, unpacked
from ..formats.clips import Clip, DataSet, Progress
from ..formats.exchange import Incoming, Outgoing, masks_apart
from ..formats.format import Format
from ..formats.keys import Thinning
from ..formats.options import ExportOptions
from ..formats.registry import format_named, format_names, reader_named, title_of
from ..formats.saving import Content, as_bytes, save_data_set, save_file
from ..formats.scaling import drawn_size, scaled_back
from ..formats.undecided import Undecided
from ..graph_flow.nodes import silent
from ..memory.errors import InputError
from ..memory.header import Original
from ..memory.projection import scene_graph
from ..memory.record import Record
from ..memory.sampling import sampling_of
from ..memory.scene import SceneGraph
from ..memory.state import Memory
from ..video.working_copy import WorkingCopy

FORMATS = format_names()
NO_OPTIONS = ExportOptions()
LONGEST_STEM = 50


class Export(Record):
    format: str
    contents: dict[str, Content] = Field(exclude=True, repr=False)
    """By name. There is exactly one, unless the export is a folder."""
    left_out: tuple[str, ...] = ()
    """What the format cannot hold."""
    is_folder: bool = False
    is_data_set: bool = Field(False, exclude=True)
    video: Path | None = Field(None, exclude=True)
    """The user's own, which no export may replace."""

    @computed_field(repr=False)  # type: ignore[prop-decorator]
    @cached_property
    def files(self) -> dict[str, bytes]:
        """All in memory at once, which `save` avoids."""
        return {name: as_bytes(content) for name, content in self.contents.items()}

    def save(self, path: str | Path) -> list[Path]:
        """Into the folder `path` if it is one, or if the format needs one; otherwise as `path`."""
        folder = self.is_folder or str(path).endswith("/")
        path = Path(path).expanduser()
        if folder and path.is_file():
            raise InputError(f"{path} is a file, and a folder is needed")
        if self.is_data_set:
            return save_data_set(path, self.contents.items())
        folder = folder or path.is_dir()
        targets = {path / name if folder else path: own for name, own in self.contents.items()}
        for target, content in targets.items():
            if self.video and target.resolve() == self.video.resolve():
                raise InputError(f"{target} is the session's own video: choose another name")
            save_file(target, content)
        return list(targets)


def export(
    memory: Memory,
    copy_path: Path,
    name: str,
    alone: bool = True,
    options: ExportOptions = NO_OPTIONS,
    progress: Progress = silent,
) -> Export:
    """Not `alone`, it is to be joined with other videos' exports."""
    format = format_named(name)
    format.check(options)
    if not memory.opened:
        raise InputError("the session has not read its video yet: resume it first")
    video, left_out = Path(memory.footage.source), [*format.leaves_out]
    content: Content | dict[str, Content]
    if format.write_memory:
        written = format.write_memory(memory, WorkingCopy(copy_path, memory.footage))
        content = dict(written) if isinstance(written, dict) else written
    elif format.write and not format.is_set(options):
        content = format.write(job := _outgoing(memory, format, alone, options))
        left_out += job.left_out
    else:
        clip = clip_of(memory, copy_path, safe_stem(video.stem), format, options, progress)
        if format.write_clip:
            content = format.write_clip(clip)
        else:
            assert format.write_set

            def clips() -> Iterator[Clip]:
                yield clip

            content = dict(format.write_set(data := DataSet(clips, options)))
            left_out += data.left_out
        left_out += clip.job.left_out
    is_folder = isinstance(content, dict)
    files = content if isinstance(content, dict) else {video.stem + format.suffix: content}
    notes = tuple(dict.fromkeys(left_out))
    return Export(
        format=format.name,
        contents=files,
        left_out=notes,
        is_folder=is_folder,
        is_data_set=format.is_set(options),
        video=video,
    )


def safe_stem(name: str) -> str:
    """Trainers list pictures by patterns and in text files, and pass over hidden ones."""
    words = re.sub(r"[^\w.-]+", "_", unicodedata.normalize("NFC", name))
    return words[-LONGEST_STEM:].lstrip(".-") or "video"


def clip_of(
    memory: Memory,
    copy_path: Path,
    name: str,
    format: Format,
    options: ExportOptions,
    progress: Progress,
) -> Clip:
    job = _outgoing(memory, format, True, options)
    copy = WorkingCopy(copy_path, memory.footage)
    return Clip(copy_path.stem, name, memory, copy, job, progress)


def _outgoing(memory: Memory, format: Format, alone: bool, options: ExportOptions) -> Outgoing:
    job = Outgoing(scene_graph(memory), memory.footage, sampling_of(memory), options=options)
    if options.accepted_only:
        _keep_accepted(job, Undecided.of(memory))
    if format.name != "json":
        job.graph, job.masks = masks_apart(job.graph)
        job.omit("the masks of", (entity for entity, _ in job.masks if not format.holds_masks))
    if "tolerance" in format.options:
        job.thinning = Thinning.of(memory, job.graph, options.tolerance)
    original = memory.original
    afresh = format.is_set(options) and not format.set_keeps_original
    if original and original.format == format.name and format.read and not afresh:
        _lay_over(job, Annotations(format, unpacked(original)), original.edition)
        if original.others and alone:
            job.left_out.append(f"the {original.others} other videos or pictures of your file")
    elif original:
        job.left_out.append(f"what your {title_of(original.format)} file held beyond the graph")
    if not format.shows_status and not options.accepted_only:
        counts = memory.status_counts()
        undecided = counts["unverified"] + counts["escalated"]
        note = f"; the {undecided} undecided are written as they stand" if undecided else ""
        job.left_out.append(f"the status of the claims{note}")
    elif format.name == "json" and original and original.filled:
        job.graph = _sparse_again(job, original)
    return job


def _keep_accepted(job: Outgoing, undecided: Undecided) -> None:
    whole, job.graph = job.graph, undecided.removed_from(job.graph)
    entities, relations = {e.id: e for e in job.graph.entities}, set(job.graph.relations)
    job.omit(
        "as undecided, though they may well be in the picture",
        (e.id for e in whole.entities if e.id not in entities),
    )
    job.omit("as undecided, the relations", (r.id for r in whole.relations if r not in relations))
    job.omit(
        "as undecided, attributes of",
        (e.id for e in whole.entities if entities.get(e.id, e).attributes != e.attributes),
    )
    job.omit(
        "that these, which are kept, have open questions about their tracks",
        (s.entity for doubt in undecided.doubts for s in doubt.sightings if s.entity in entities),
    )


def _lay_over(job: Outgoing, annotations: Annotations, edition: int) -> None:
    """The writer works in the file's own pixels."""
    job.original, job.edition = annotations.document, edition
    drawn = annotations.as_drawn(Incoming(job.footage, edition=edition))
    job.before, job.masks_before = masks_apart(drawn)
    if size := drawn_size(job.before, job.footage):
        job.graph = scaled_back(job.graph, job.before, size)
        job.footage = job.footage.model_copy(update={"width": size[0], "height": size[1]})


def _sparse_again(job: Outgoing, original: Original) -> SceneGraph:
    """Without the boxes that the reader filled in, wherever no edit has touched them since."""
    if (format := reader_named(original.format)) is None:
        return job.graph
    reading = Incoming(job.footage, edition=original.edition)
    job.before = Annotations(format, unpacked(original)).read(reading)
    entities = []
    for entity in job.graph.entities:
        traced = zip(entity.boxes, job.lineage.trace(entity), strict=True)
        given = tuple(
            box
            for box, t in traced
            if box.mask or not (t.intact and (t.origin, t.frame) in reading.filled)
        )
        entities.append(entity.model_copy(update={"boxes": given}))
    thinned = (e.id for e, whole in zip(entities, job.graph.entities, strict=True) if e != whole)
    job.omit(f"the boxes that {format} fills in between the keyframes of", thinned)
    return job.graph.model_copy(update={"entities": tuple(entities)})
