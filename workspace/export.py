"""Writing a memory out."""

from collections.abc import Callable
from pathlib import Path

from ..formats import (
    claims_csv,
    coco_writer,
    cvat_writer,
    graph_file,
    label_studio_writer,
    memory_file,
    pvsg,
    report,
    vidor,
)
from ..formats.annotations import READERS, Annotations
from ..formats.exchange import Incoming, Outgoing
from ..formats.files import write_whole
from ..memory.errors import InputError
from ..memory.lexicon import plain
from ..memory.projection import scene_graph
from ..memory.record import Record
from ..memory.state import Memory
from ..video.pictures import to_jpeg
from ..video.working_copy import WorkingCopy

WRITERS: dict[str, tuple[str, Callable[[Outgoing], bytes]]] = {
    "json": (graph_file.SUFFIX, lambda job: graph_file.write(job.graph)),
    "vidor": (vidor.SUFFIX, vidor.write),
    "pvsg": (pvsg.SUFFIX, pvsg.write),
    "cvat": (cvat_writer.SUFFIX, cvat_writer.write),
    "label-studio": (label_studio_writer.SUFFIX, label_studio_writer.write),
    "coco": (coco_writer.SUFFIX, coco_writer.write),
}
OWN_SUFFIXES = {"csv": claims_csv.SUFFIX, "memory": memory_file.SUFFIX, "report": report.SUFFIX}
FORMATS = (*WRITERS, *OWN_SUFFIXES, "keyframes")


class Export(Record):
    format: str
    files: dict[str, bytes]
    """By name. Every format but `keyframes` has exactly one."""
    left_out: tuple[str, ...] = ()
    """What the format cannot hold."""

    def save(self, path: str | Path) -> list[Path]:
        """Into the folder `path` if it is one, or if the format needs one; otherwise as `path`."""
        folder = self.format == "keyframes" or str(path).endswith("/")
        path = Path(path).expanduser()
        if folder and path.is_file():
            raise InputError(f"{path} is a file, and a folder is needed")
        folder = folder or path.is_dir()
        targets = {path / name if folder else path: content for name, content in self.files.items()}
        for target, content in targets.items():
            write_whole(target, content)
        return list(targets)


def format_named(typed: str) -> str:
    if (format := plain(typed).replace(" ", "-")) not in FORMATS:
        raise InputError(f"there is no format {typed!r}: choose from {', '.join(FORMATS)}")
    return format


def suffix_of(format: str) -> str:
    return OWN_SUFFIXES.get(format) or WRITERS[format][0]


def export(memory: Memory, copy_path: Path, format: str, alone: bool = True) -> Export:
    """Not `alone`, it is to be joined with other videos' exports."""
    format = format_named(format)
    if not memory.opened:
        raise InputError("the session has not read its video yet: resume it first")
    copy, left_out = WorkingCopy(copy_path, memory.footage), []
    if format == "keyframes":
        files = {f"{frame}.jpg": to_jpeg(copy.frame(frame)) for frame in memory.footage.keyframes}
        return Export(format=format, files=files)
    if format == "csv":
        content = claims_csv.write(memory)
        left_out = ["boxes, evidence and history (the format `memory` has them)"]
    elif format == "memory":
        content = memory_file.write(memory)
    elif format == "report":
        content = report.write(memory, copy)
    else:
        _, write = WRITERS[format]
        job = _outgoing(memory, format, alone)
        content, left_out = write(job), job.left_out
    name = Path(memory.footage.source).stem + suffix_of(format)
    return Export(format=format, files={name: content}, left_out=tuple(left_out))


def _outgoing(memory: Memory, format: str, alone: bool) -> Outgoing:
    job = Outgoing(scene_graph(memory), memory.footage)
    if original := memory.original:
        title = READERS[original.format].TITLE
        if original.format == format:
            annotations = Annotations.unpacked(original)
            job.original = annotations.document
            job.before = annotations.read(Incoming(memory.footage))
            if original.others and alone:
                job.left_out.append(f"the {original.others} other videos or pictures of your file")
        else:
            job.left_out.append(f"what your {title} file held beyond the graph")
    if format != "json":
        counts = memory.status_counts()
        undecided = counts["unverified"] + counts["escalated"]
        note = f"; the {undecided} undecided are written as they stand" if undecided else ""
        job.left_out.append(f"the status of the claims{note}")
    return job
