"""Prompt templates. A `$name` in a file is filled in once, so a value is never a template."""

from functools import cache
from importlib.resources import files
from string import Template


@cache
def _template(name: str) -> Template:
    return Template(files(__name__).joinpath(f"{name}.txt").read_text(encoding="utf-8"))


def prompt(name: str, /, **values: str) -> str:
    return _template(name).substitute(values).strip()


@cache
def wording() -> list[str]:
    """Every template's text. It is part of the cache key, so a reworded prompt is asked anew."""
    names = sorted(file.name for file in files(__name__).iterdir() if file.name.endswith(".txt"))
    return [_template(name.removesuffix(".txt")).template for name in names]
