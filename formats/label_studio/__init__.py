"""Label Studio's JSON."""

from ..format import Format
from . import reader, tasks, writer

FORMAT = Format(
    name="label-studio",
    title="Label Studio",
    suffix=".label-studio.json",
    recognises=tasks.recognises,
    videos=tasks.videos,
    only=tasks.only,
    read=reader.to_graph,
    write=writer.write,
    options=["tolerance"],
    join=tasks.join,
)
