"""A folder of example pictures, with a subfolder for each class."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

from ..memory.errors import InputError, listed, printable
from ..memory.lexicon import plain
from ..memory.ontology import LONGEST_NAME, speller
from ..video.frame_folder import PICTURES
from .folders import walk

MOST_EXAMPLES = 10_000
SPLITS = ("train", "training", "val", "valid", "validation", "test")
LITTER = ("thumbs.db", "desktop.ini")
LAYOUT = "give it a subfolder for each class, as in forklift/1.jpg"


class ExampleFolder(NamedTuple):
    pictures: dict[str, list[Path]]
    """By class."""
    warnings: list[str]


def find_examples(folder: Path) -> ExampleFolder:
    """A data set's `train` and `val` are seen through, and so is the folder that unzipping adds."""
    if not folder.is_dir():
        what = "is a file (unpack it, if it is an archive)" if folder.exists() else "does not exist"
        raise InputError(f"{printable(folder)} {what}: the examples must be a folder, so {LAYOUT}")
    warnings: list[str] = []
    places: dict[Path, tuple[str, ...]] = {}
    others = []
    for file in walk(folder, set(), warnings):
        if file.suffix.lower() in f"{PICTURES} .gif .jfif".split():
            parts = file.relative_to(folder).parent.parts
            places[file] = tuple(part for part in parts if plain(part) not in SPLITS) or parts[-1:]
        elif file.name.lower() not in LITTER:
            others.append(file)
        if len(places) > MOST_EXAMPLES:
            raise InputError(f"{printable(folder)} holds over {MOST_EXAMPLES:,} pictures")
    loose = [file for file, parts in places.items() if not parts]
    if not (places := _unwrapped({file: parts for file, parts in places.items() if parts})):
        lack = "has its pictures in no subfolder" if loose else "holds no picture"
        raise InputError(f"{printable(folder)} {lack}: {LAYOUT}")
    for files, why in ((loose, "lie in no class's folder"), (others, "are no pictures")):
        if names := [printable(file.relative_to(folder)) for file in files]:
            warnings.append(f"these {why}, and were passed over: {listed(names)}")
    classes = {file: _class_name(parts[0]) for file, parts in places.items()}
    spelt, pictures = speller(classes.values()), dict[str, list[Path]]()
    for file, name in classes.items():
        pictures.setdefault(spelt(name), []).append(file)
    return ExampleFolder(pictures, warnings + _empty_classes(folder, places))


def _unwrapped(places: dict[Path, tuple[str, ...]]) -> dict[Path, tuple[str, ...]]:
    while len({parts[0] for parts in places.values()}) == 1 and min(map(len, places.values())) > 1:
        places = {file: parts[1:] for file, parts in places.items()}
    return places


def _class_name(folder: str) -> str:
    if printable(Path(folder)) != folder:
        raise InputError(f"a class's name must be valid UTF-8: {printable(Path(folder))}")
    name = " ".join(unicodedata.normalize("NFC", folder).split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"a class's name must have 1 to {LONGEST_NAME} characters: {folder!r}")
    return name


def _empty_classes(folder: Path, places: dict[Path, tuple[str, ...]]) -> list[str]:
    filled = {parent for file in places for parent in file.parents}
    beside = (path for path in sorted(folder.iterdir()) if path.is_dir() and path not in filled)
    empty = [printable(Path(p.name)) for p in beside if not p.name.startswith((".", "__", "@"))]
    return [f"these folders hold no picture: {listed(empty)}"] if empty else []
