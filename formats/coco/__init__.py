"""COCO's JSON."""

from ..format import Format
from ..training import OPTIONS
from . import data_set, joining, reader, writer

FORMAT = Format(
    name="coco",
    title="COCO",
    suffix=".coco.json",
    recognises=reader.recognises,
    videos=reader.videos,
    only=reader.only,
    read=reader.to_graph,
    write=writer.write,
    holds_masks=True,
    write_set=data_set.write_set,
    set_options=OPTIONS,
    join=joining.join,
)
