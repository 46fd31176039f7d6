"""Prompt templates. A `$name` in a file is filled in once, so a value is never a template."""

from functools import cache
from importlib.resources import files
from string import Template


@cache
def _template(name: str) -> Template:
    return Template(files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8"))


def prompt(name: str, /, **values: str) -> str:
    return _template(name).substitute(values).strip()


def wording(*names: str) -> str:
    """The text of some templates, for a cache key: a reworded prompt must be asked anew."""
    return "".join(_template(name).template for name in names)
