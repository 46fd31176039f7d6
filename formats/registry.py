"""The one table of formats."""

import re

from ..memory.errors import InputError
from ..memory.lexicon import plain
from . import (
    bundle,
    claims_csv,
    coco,
    cvat,
    fiftyone,
    graph_file,
    keyframes,
    label_studio,
    memory_file,
    mot,
    preview,
    pvsg,
    report,
    vidor,
    yolo,
)
from .format import Format

_MODULES = (
    *(graph_file, vidor, pvsg, cvat, coco, label_studio, mot, bundle),
    *(yolo, fiftyone, preview),
    *(claims_csv, memory_file, report, keyframes),
)
_FORMATS: dict[str, Format] = {module.FORMAT.name: module.FORMAT for module in _MODULES}
_BUILT_IN = tuple(_FORMATS)


def register_format(format: Format) -> None:
    """Make a format of your own known to this process. Registering its name again replaces it."""
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", format.name):
        raise InputError(f"a format's name is like `my-format`, and not {format.name!r}")
    if format.name in _BUILT_IN:
        raise InputError(f"there is already a format named {format.name!r}")
    if not (format.read or format.can_write):
        raise InputError(f"the format {format.name} needs `read`, `write` or `write_memory`")
    _FORMATS[format.name] = format


def readable() -> list[Format]:
    """In the order in which they are tried: a user's own first, being the more particular."""
    return sorted((f for f in _FORMATS.values() if f.read), key=lambda f: f.name in _BUILT_IN)


def writable() -> list[Format]:
    return [format for format in _FORMATS.values() if format.can_write]


def format_names() -> tuple[str, ...]:
    """What can be exported."""
    return tuple(format.name for format in writable())


def format_named(typed: str) -> Format:
    """One that can be exported."""
    if (name := plain(typed).replace(" ", "-")) not in format_names():
        raise InputError(f"there is no format {typed!r}: choose from {', '.join(format_names())}")
    return _FORMATS[name]


def title_of(name: str) -> str:
    """A session may have been read by a format that this process has not registered."""
    return str(_FORMATS.get(name, name))


def reader_named(name: str) -> Format | None:
    return next((format for format in readable() if format.name == name), None)
