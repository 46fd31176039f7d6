"""Reading a user's file with errors that name it, and writing one whole or not at all."""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from ..memory.errors import InputError, first_problem


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Turn what goes wrong while reading a file into one line that names it."""
    try:
        yield
    except ValidationError as error:
        raise InputError(f"{path}: {first_problem(error)}") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from error
    except (ValueError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from error


def read_document(path: Path) -> Any:
    """A TOML, YAML or JSON file, told apart by its suffix."""
    with blaming(path):
        match path.suffix.lower():
            case ".toml":
                return tomllib.loads(path.read_text(encoding="utf-8-sig"))
            case ".yaml" | ".yml":
                # Every scalar stays text: a label `no` or a predicate `on` is not a boolean.
                return yaml.load(path.read_bytes(), yaml.BaseLoader)
            case _:
                return json.loads(path.read_bytes())


def write_whole(path: Path, content: bytes) -> None:
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    with blaming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_bytes(content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
