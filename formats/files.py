"""Reading a user's file with errors that name it, and writing one whole or not at all."""

import errno
import json
import os
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO
from uuid import uuid4

import yaml
from pydantic import ValidationError

from ..memory import limits
from ..memory.errors import ImpactCycleError, InputError, first_problem

TYPED_SUFFIXES = (".toml", ".yaml", ".yml")
NOT_THE_USERS_FAULT = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO)


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn what goes wrong while reading a file into one line that names it."""
    try:
        yield
    except InputError as error:
        if str(error).startswith(str(path)):
            raise
        raise InputError(f"{path}: {error}") from error
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from error
    except OSError as error:
        kind = ImpactCycleError if error.errno in NOT_THE_USERS_FAULT else InputError
        raise kind(f"{path}: {error.strerror or error}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except MemoryError as error:
        raise InputError(f"{path} is too large for this machine's memory") from error
    except RecursionError as error:
        raise InputError(
            f"{path}: too many levels of nesting: the limit is {limits.NESTING}"
        ) from error
    except (ValueError, OverflowError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error


def read_bytes(path: Path) -> bytes:
    typed = path.suffix.lower() in TYPED_SUFFIXES
    limit = limits.TYPED_BYTES if typed else limits.ANNOTATION_BYTES
    limits.check_bytes(limit, path.stat().st_size)
    content = bytearray()
    with path.open("rb") as file:  # In pieces, since a pipe does not tell its size.
        while piece := file.read(limits.MB):
            content += piece
            limits.check_bytes(limit, len(content))
    if not content or content.isspace():
        raise InputError("the file is empty")
    return bytes(content)


def read_document(path: Path) -> Any:
    """A TOML, YAML or JSON file, told apart by its suffix."""
    with blaming(path):
        return parse_document(read_bytes(path), path.suffix)


def as_text(content: bytes) -> str:
    """UTF-8, or UTF-16 as Windows writes it."""
    return content.decode(json.detect_encoding(content))


def parse_document(content: bytes, suffix: str) -> Any:
    match suffix.lower():
        case ".toml":
            document = tomllib.loads(content.decode("utf-8-sig"))
        case ".yaml" | ".yml":
            # Every scalar stays text: a label `no` or a predicate `on` is not a boolean.
            document = yaml.load(content, yaml.BaseLoader)
        case _:
            limits.at_most(limits.PARTS, content.count(b"{") + content.count(b"["), "parts")
            try:
                document = json.loads(content)
            except json.JSONDecodeError as error:
                raise InputError(f"it is not valid JSON: {error}") from error
    _check_shape(document)
    return document


def _check_shape(document: Any) -> None:
    """Counted as a reader would meet them, since YAML's aliases multiply a few lines at will."""
    level: list[Any] = [[document]]
    parts = 0
    for _ in range(limits.NESTING + 1):
        children = (
            child
            for part in level
            for child in (part.values() if isinstance(part, dict) else part)
            if isinstance(child, (dict, list))
        )
        if not (level := list(islice(children, limits.PARTS - parts + 1))):
            return
        parts += len(level)
        limits.at_most(limits.PARTS, parts, "parts")
    raise RecursionError


def write_whole(path: Path, content: bytes) -> None:
    with blaming(path):
        if path.exists() and not path.is_file():  # Such as /dev/stdout, which must stay itself.
            path.write_bytes(content)
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        # Where the system can, the file has no name until it is whole, so a kill leaves nothing.
        partial = target.with_name(f"{target.name[:50]}.{uuid4().hex[:8]}.partial")
        try:
            with (unnamed := _unnamed_file(target.parent)) or partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
                if unnamed:  # Naming any folder makes Python follow the link in /proc.
                    os.link(f"/proc/self/fd/{file.fileno()}", partial, src_dir_fd=file.fileno())
            if target.exists():
                partial.chmod(target.stat().st_mode)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def _unnamed_file(folder: Path) -> BinaryIO | None:
    if sys.platform == "linux" and Path("/proc/self/fd").is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None
