"""What a memory knows of its session: the video, the vocabulary and the settings."""

from pydantic import JsonValue

from .blobs import Blobs
from .footage import Footage
from .ontology import Ontology
from .record import Record


class Original(Record):
    """The video's part of the user's annotation file, from which an export takes what it can."""

    format: str
    packed: str
    """JSON, compressed with zlib, in base 64."""
    others: int = 0
    """How many further videos the file held."""
    edition: int = 1
    """Of the rules by which the file was read. An export must read it by the same."""
    filled: bool = False
    """Whether the reader filled in boxes between keyframes."""
    digest: str | None = None
    """In the memory, this stands for `packed`, which is a blob."""

    def by_reference(self, blobs: Blobs) -> "Original":
        if self.digest:
            return self
        return self.model_copy(update={"packed": "", "digest": blobs.put(self.packed.encode())})


class Header(Record):
    footage: Footage
    ontology: Ontology
    settings: dict[str, JsonValue]
    imported: bool
    """Whether the graph comes from the user's file."""
    warnings: tuple[str, ...]
    unread_keyframes: tuple[int, ...]
    """What the constructor has yet to look at."""
    session: str | None = None
    """What the store files its video and blobs under, where that is not the thread's id."""
