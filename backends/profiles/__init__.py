"""What each model knows and how far it is believed: one TOML file for each, beside this one."""

import math
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path

from pydantic import ConfigDict

from ...memory.record import Record

Weights = dict[str, dict[str, float]]
"""By table of the fusion, the weight of each signal."""


class Profile(Record):
    """A model of your own may carry one as its `profile`."""

    model_config = ConfigDict(extra="forbid")

    name: str
    fingerprint: dict[str, float] = {}
    """The first number of some of its tensors, by which a copy in a folder is recognised."""
    labels: tuple[str, ...] | None = None
    """All that a detector can find. None if it looks for whatever it is asked."""
    witness: bool = False
    """Whether a detector's scores are known well enough to count as evidence, and to spare a
    close look."""
    weights: Weights = {}
    beside: dict[str, Weights] = {}
    """A vision model's weights that were fitted together with a detector's, by that one's name."""
    presets: dict[str, dict[str, float]] = {}
    """A vision model's fitted thresholds, for each preset."""


@cache
def shipped() -> dict[str, Profile]:
    """By hub name, in lower case: the hub ignores it."""
    texts = (f.read_text("utf-8") for f in files(__package__).iterdir() if f.name.endswith(".toml"))
    profiles = (Profile.model_validate(tomllib.loads(text)) for text in texts)
    return {profile.name.lower(): profile for profile in profiles}


def profile_of(model: str) -> Profile | None:
    """Of a local model, given as a hub name or a folder. A fine-tuned copy is another model."""
    if not Path(model).is_dir():
        return shipped().get(model.lower())
    wanted = {tensor for profile in shipped().values() for tensor in profile.fingerprint}
    found = _first_numbers(Path(model), wanted)
    for profile in shipped().values():
        pairs = profile.fingerprint.items()
        if pairs and all(math.isclose(found.get(t, math.nan), x, rel_tol=1e-7) for t, x in pairs):
            return profile
    return None


def _first_numbers(folder: Path, tensors: set[str]) -> dict[str, float]:
    """What cannot be read is left out. Loading the model then says what is wrong with it."""
    try:
        from safetensors import SafetensorError, safe_open
    except ImportError:
        return {}
    found = {}
    for path in folder.glob("*.safetensors"):
        try:
            with safe_open(path, "numpy") as file:
                for name in tensors.intersection(file.keys()):
                    if (tensor := file.get_slice(name)).get_dtype() == "F32":
                        found[name] = float(tensor[:1].flat[0])
        except (SafetensorError, OSError):
            continue
    return found
