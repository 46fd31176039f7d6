"""From a folder of example pictures to their vectors."""

from collections.abc import Iterable
from pathlib import Path

from ...agents.learning.labels import PLACEHOLDERS
from ...backends.asker import Progress
from ...backends.cache import picture_digest
from ...backends.embedding import embed, packed
from ...backends.protocols import Embedder
from ...formats.example_folder import find_examples
from ...memory.errors import InputError, printable
from ...memory.lexicon import plain
from ...memory.ontology import speller
from ...storage.embeddings import Example
from ...storage.store import Store
from ...video.reader import first_frame
from .embedding import crop_cache, stored_name

LONGEST_SIDE = 512


def read_examples(
    store: Store,
    folder: Path,
    classes: Iterable[str],
    embedder: Embedder,
    supervisor: str,
    progress: Progress,
) -> tuple[list[Example], list[str]]:
    """And the warnings. A class is spelt as the store's `classes` spell it."""
    pictures, warnings = find_examples(folder)
    if blank := next((name for name in pictures if plain(name) in PLACEHOLDERS), None):
        raise InputError(f"{blank!r} stands for no class, so it can have no examples: rename it")
    spelt, cache, found = speller(classes), crop_cache(store), dict[str, Example]()
    files = [(spelt(name), file) for name, own in pictures.items() for file in own]
    for done, (label, file) in enumerate(files):
        progress("Reading the examples", done, len(files))
        try:
            frame = first_frame(file)
        except InputError as error:
            warnings.append(f"{error}; it was passed over")
            continue
        scale = min(LONGEST_SIDE / max(frame.size), 1)
        width, height = (max(round(side * scale), 1) for side in frame.size)
        key = picture_digest(picture := frame.upright(width, height))
        if key in found and found[key].label != label:
            raise InputError(
                f"{found[key].file} and {printable(file)} are one picture in two classes"
            )
        (vector,) = embed(embedder, cache, picture, [(0, 0, width, height)])
        found[key] = Example(
            label, key, stored_name(embedder), printable(file), supervisor, packed(vector)
        )
    progress("Reading the examples", len(files), len(files))
    if unread := {label for label, _ in files} - {example.label for example in found.values()}:
        raise InputError(f"no picture of the class {min(unread)!r} can be read")
    return list(found.values()), warnings
