"""Writing a memory out."""

from pathlib import Path

from ..formats.annotations import Annotations, unpacked
from ..formats.exchange import Incoming, Outgoing
from ..formats.files import write_whole
from ..formats.format import Format
from ..formats.registry import format_named, format_names, reader_named, title_of
from ..formats.scaling import drawn_size, scaled_back
from ..memory.errors import InputError
from ..memory.header import Original
from ..memory.projection import scene_graph
from ..memory.record import Record
from ..memory.sampling import sampling_of
from ..memory.scene import SceneGraph
from ..memory.state import Memory
from ..video.working_copy import WorkingCopy

FORMATS = format_names()


class Export(Record):
    format: str
    files: dict[str, bytes]
    """By name. There is exactly one, unless the export is a folder."""
    left_out: tuple[str, ...] = ()
    """What the format cannot hold."""
    is_folder: bool = False

    def save(self, path: str | Path) -> list[Path]:
        """Into the folder `path` if it is one, or if the format needs one; otherwise as `path`."""
        folder = self.is_folder or str(path).endswith("/")
        path = Path(path).expanduser()
        if folder and path.is_file():
            raise InputError(f"{path} is a file, and a folder is needed")
        folder = folder or path.is_dir()
        targets = {path / name if folder else path: content for name, content in self.files.items()}
        for target, content in targets.items():
            write_whole(target, content)
        return list(targets)


def export(memory: Memory, copy_path: Path, name: str, alone: bool = True) -> Export:
    """Not `alone`, it is to be joined with other videos' exports."""
    format = format_named(name)
    if not memory.opened:
        raise InputError("the session has not read its video yet: resume it first")
    left_out = [*format.leaves_out]
    content: bytes | dict[str, bytes]
    if format.write_memory:
        content = format.write_memory(memory, WorkingCopy(copy_path, memory.footage))
    else:
        assert format.write
        job = _outgoing(memory, format, alone)
        content = format.write(job)
        left_out += job.left_out
    if isinstance(content, dict):
        return Export(format=format.name, files=content, left_out=tuple(left_out), is_folder=True)
    file = Path(memory.footage.source).stem + format.suffix
    return Export(format=format.name, files={file: content}, left_out=tuple(left_out))


def _outgoing(memory: Memory, format: Format, alone: bool) -> Outgoing:
    job, original = (
        Outgoing(scene_graph(memory), memory.footage, sampling_of(memory)),
        memory.original,
    )
    if original and original.format == format.name and format.read:
        _lay_over(job, Annotations(format, unpacked(original)), original.edition)
        if original.others and alone:
            job.left_out.append(f"the {original.others} other videos or pictures of your file")
    elif original:
        job.left_out.append(f"what your {title_of(original.format)} file held beyond the graph")
    if format.name != "json":
        counts = memory.status_counts()
        undecided = counts["unverified"] + counts["escalated"]
        note = f"; the {undecided} undecided are written as they stand" if undecided else ""
        job.left_out.append(f"the status of the claims{note}")
    elif original and original.filled:
        job.graph = _sparse_again(job, original)
    return job


def _lay_over(job: Outgoing, annotations: Annotations, edition: int) -> None:
    """The writer works in the file's own pixels."""
    job.original, job.edition = annotations.document, edition
    job.before = annotations.as_drawn(Incoming(job.footage, edition=edition))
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
            box for box, t in traced if not (t.intact and (t.origin, t.frame) in reading.filled)
        )
        entities.append(entity.model_copy(update={"boxes": given}))
    thinned = (e.id for e, whole in zip(entities, job.graph.entities, strict=True) if e != whole)
    job.omit(f"the boxes that {format} fills in between the keyframes of", thinned)
    return job.graph.model_copy(update={"entities": tuple(entities)})
