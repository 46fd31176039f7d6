"""What a format is: a name, and whichever of reading, writing and joining it can do."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..memory.errors import InputError
from ..memory.record import Json
from ..memory.state import Memory
from ..video.working_copy import WorkingCopy
from .clips import Clip, DataSet
from .exchange import Incoming, Outgoing
from .options import ExportOptions, Option, flag
from .saving import Content, File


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
    write_clip: Callable[[Clip], Content] | None = None
    """In place of `write`, for one file that is made of the video's frames."""
    write_set: Callable[[DataSet], Iterator[File]] | None = None
    """A folder that holds any number of videos. Beside `write`, `--pictures` asks for it."""
    options: Sequence[Option] = ()
    set_options: Sequence[Option] = ()
    """What `write` and `write_set` heed. They are given the graph that `accepted_only` leaves."""
    set_keeps_original: bool = False
    """Whether `write_set` too lays the graph over the user's file."""
    shows_status: bool = False
    holds_masks: bool = False
    leaves_out: Sequence[str] = ()
    """What every export lacks."""
    join: Callable[[list[Part]], bytes] | None = None
    """For a format in which one file can hold many videos."""

    def __str__(self) -> str:
        return self.title or self.name

    @property
    def can_write(self) -> bool:
        return bool(self.write or self.write_memory or self.write_clip or self.write_set)

    @property
    def choices(self) -> list[Option]:
        if self.write_memory:
            return []
        either: list[Option] = ["pictures"] if self.write and self.write_set else []
        return ["accepted_only", *self.options, *either, *self.set_options]

    def is_set(self, options: ExportOptions) -> bool:
        return bool(self.write_set) and (options.pictures or not self.write)

    def check(self, options: ExportOptions) -> None:
        """An option that would change nothing is refused."""
        is_set = self.is_set(options)
        for option in options.chosen_beyond(["pictures"] if is_set else []):
            if option not in self.choices:
                raise InputError(f"{flag(option)} does not apply to the format {self.name}")
            if option in self.set_options and not is_set:
                raise InputError(f"with the format {self.name}, {flag(option)} needs --pictures")
