"""Writing a memory out."""

from pathlib import Path

from ..formats import graph_file
from ..formats.files import write_whole
from ..memory.errors import InputError
from ..memory.projection import scene_graph
from ..memory.record import Record
from ..memory.state import Memory
from ..video.pictures import to_jpeg
from ..video.working_copy import WorkingCopy

FORMATS = ("json", "keyframes")


class Export(Record):
    format: str
    files: dict[str, bytes]
    """By name. Every format but `keyframes` has exactly one."""
    left_out: tuple[str, ...] = ()
    """What the format cannot hold."""

    def save(self, path: Path) -> list[Path]:
        """Into the folder `path` if it is one, or if the format needs one; otherwise as `path`."""
        folder = self.format == "keyframes" or path.is_dir()
        targets = {path / name if folder else path: content for name, content in self.files.items()}
        for target, content in targets.items():
            write_whole(target, content)
        return list(targets)


def export(memory: Memory, copy_path: Path, format: str) -> Export:
    if format not in FORMATS:
        raise InputError(f"there is no format {format!r}: choose from {', '.join(FORMATS)}")
    if not memory.opened:
        raise InputError("the session has not read its video yet: resume it first")
    if format == "keyframes":
        copy = WorkingCopy(copy_path, memory.footage)
        files = {f"{frame}.jpg": to_jpeg(copy.frame(frame)) for frame in memory.footage.keyframes}
    else:
        name = f"{Path(memory.footage.source).stem}.graph.json"
        files = {name: graph_file.write(scene_graph(memory))}
    return Export(format=format, files=files)
