"""What a format is: a name, and whichever of reading, writing and joining it can do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..memory.record import Json
from ..memory.state import Memory
from ..video.working_copy import WorkingCopy
from .exchange import Incoming, Outgoing


@dataclass
class Part:
    """One video's export, on its way into a file of many."""

    content: bytes
    video: str
    """A name that no other part has."""
    session: str
    original: Any = None
    """That video's part of the user's file, if the file was in this format."""
    left_out: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Format:
    """A `document` is a parsed file: JSON's lists and dicts, an XML element, or else its text."""

    name: str
    """For `--format`. It is stored with the sessions that were read by it."""
    suffix: str = ""
    """What follows the video's name in an export's."""
    title: str = ""
    """For messages."""

    recognises: Callable[[Any], bool] = lambda document: False
    read: Callable[[Any, Incoming], Json] | None = None
    """Gives the shape of our graph file."""
    videos: Callable[[Any], list[list[str]]] = lambda document: [[]]
    """For each video that a document holds, the names that it goes by, if any."""
    only: Callable[[Any, int], Any] = lambda document, index: document
    """The document for one of those videos, as plain JSON. It is what `read` is given."""

    write: Callable[[Outgoing], bytes] | None = None
    write_memory: Callable[[Memory, WorkingCopy], bytes | dict[str, bytes]] | None = None
    """In place of `write`, for what needs more than the graph. A dict is a folder of files."""
    leaves_out: Sequence[str] = ()
    """What every export lacks."""
    join: Callable[[list[Part]], bytes] | None = None
    """For a format in which one file can hold many videos."""

    def __str__(self) -> str:
        return self.title or self.name
