"""CVAT for video 1.1."""

from ..format import Format
from . import reader, writer

FORMAT = Format(
    name="cvat",
    title="CVAT",
    suffix=".cvat.xml",
    recognises=reader.recognises,
    videos=reader.videos,
    only=reader.only,
    read=reader.to_graph,
    write=writer.write,
    options=["tolerance"],
    holds_masks=True,
)
