"""COCO's JSON."""

from ..format import Format
from . import joining, reader, writer

FORMAT = Format(
    name="coco",
    title="COCO",
    suffix=".coco.json",
    recognises=reader.recognises,
    videos=reader.videos,
    only=reader.only,
    read=reader.to_graph,
    write=writer.write,
    join=joining.join,
)
