"""Settings in layers: a file, then the environment, then flags or Studio's form."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ..agents.method import Method
from ..backends.hosted.providers import without_keys
from ..formats.files import read_document
from ..memory.errors import InputError
from ..memory.record import Json
from .settings import CHOOSERS, Choice, Settings

PREFIX = "IMPACT_CYCLE_"
NOT_SETTINGS = ("store", "cache", "media", "supervisor", "token")
SECTIONS: dict[str, type[BaseModel]] = {"method": Method} | dict.fromkeys(CHOOSERS, Choice)
PLACES: dict[str, tuple[str, ...]] = {
    name: (name,) for name in Settings.model_fields if name not in SECTIONS
} | {
    f"{section}_{name}": (section, name)
    for section, model in SECTIONS.items()
    for name in model.model_fields
}
"""Each setting by its flat name, which is the same in a file, a variable and a flag."""
EMPTIABLE = ("max_calls", "max_cost", "method_window_seconds", "method_settled_at")
"""TOML and the environment have no null, so for these numbers `none` stands for it."""


def load_settings(config: Path | None = None, flags: Mapping[str, Any] | None = None) -> Settings:
    """A new session's settings. A flag beats the environment, which beats the file."""
    return _settle({}, [_from_file(config), _from_environment(), _layer(flags or {})])


def change_settings(
    current: Settings, config: Path | None = None, flags: Mapping[str, Any] | None = None
) -> Settings:
    """A session's settings after a deliberate change, which the environment never is."""
    if not any(layers := [_from_file(config), _layer(flags or {})]):
        return current
    # What came with the preset or with the models goes with them.
    values = current.to_json() | {"method": current.departures()}
    changed = _settle(_layer(values), layers)
    if changed.ontology != current.ontology:
        raise InputError("a session keeps its ontology: start another with `run`")
    if changed.extend != current.extend:
        raise InputError("a graph is extended only at its start: start another with `run --extend`")
    return changed


def _settle(values: Json, layers: Iterable[Json]) -> Settings:
    for layer in layers:
        outdated = _outdated(values, layer)
        values = {name: value for name, value in values.items() if name not in outdated} | layer
    nested: Json = {}
    for name, value in values.items():
        *section, field = PLACES[name]
        # What is left blank goes back to its default.
        if value not in ("", None) or (value is None and name in EMPTIABLE):
            (nested.setdefault(section[0], {}) if section else nested)[field] = value
    return Settings.checked(nested).pinned()


def _outdated(below: Json, layer: Json) -> set[str]:
    """A model's name, address and price belong to the backend that they were given for."""

    def backend(values: Json, prefix: str) -> str:
        return str(values.get(f"{prefix}backend") or values.get("backend") or "").strip().lower()

    return {
        f"{prefix}{name}"
        for prefix in ("", *(f"{verifier}_" for verifier in CHOOSERS))
        if backend(below, prefix) not in ("", backend(below | layer, prefix))
        for name in ("model", "base_url", "input_price", "output_price")
    }


def _flat(name: object) -> str:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", str(name).strip())
    return re.sub(r"[\s._-]+", "_", words).strip("_").lower()


def _leaves(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        name = prefix + _flat(key)
        if name not in SECTIONS:
            yield name, value
        elif isinstance(value, Mapping):
            yield from _leaves(value, f"{name}_")
        elif value:
            raise InputError(f"{name} must be a table of settings")


def _layer(values: Mapping[str, Any], source: str = "") -> Json:
    layer: Json = {}
    for name, value in _leaves(values):
        if name not in PLACES:
            raise InputError(without_keys(source + _unknown(name)))
        if name in layer:
            raise InputError(f"{source}{'.'.join(PLACES[name])} is set twice")
        if name in EMPTIABLE and str(value).strip().lower() in ("none", "null"):
            value = None
        elif name == "method_verifiers" and value and isinstance(value, str | list):
            value = [_flat(v) for v in (value.split(",") if isinstance(value, str) else value)]
        elif name == "method_fusion" and value:
            value = _flat(value)
        layer[name] = value
    return layer


def _unknown(name: str) -> str:
    if name.endswith(("key", "token")):
        return f"{name} is no setting: keys are read from OPENAI_API_KEY and GOOGLE_API_KEY"
    # The right word in the wrong table is as common as a misspelt one.
    bare = re.sub(f"^({'|'.join(SECTIONS)})_", "", name)
    moved = [known for known in (bare, f"method_{bare}") if known in PLACES]
    nearest = (moved or get_close_matches(name, [*PLACES, *SECTIONS], 1, cutoff=0))[0]
    meant = ".".join(PLACES.get(nearest, (nearest,)))
    return f"there is no setting {name!r}: did you mean {meant!r}?"


def _from_file(path: Path | None) -> Json:
    if path is None:
        return {}
    path = path.expanduser()
    if path.suffix.lower() not in (".toml", ".json", ".yaml", ".yml"):
        raise InputError(f"{path}: a settings file must end in .toml, .json or .yaml")
    if not isinstance(document := read_document(path) or {}, dict):
        raise InputError(f"{path} must hold settings by name")
    layer = _layer(document, f"{path}: ")
    if (ontology := layer.get("ontology")) and (beside := path.parent / str(ontology)).is_file():
        layer["ontology"] = str(beside.resolve())
    return layer


def _from_environment() -> Json:
    layer: Json = {}
    for variable, value in os.environ.items():
        name = _flat(variable.removeprefix(PREFIX))
        if variable.startswith(PREFIX) and value.strip() and name not in NOT_SETTINGS:
            layer |= _layer({name: value}, f"{variable}: ")
    return layer
