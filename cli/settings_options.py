"""The flags that fill the settings, for every command that runs models."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from ..memory.errors import InputError

ConfigOption = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="A TOML file of settings.")
]
BackendOption = Annotated[
    str | None, typer.Option("--backend", metavar="NAME", help="local, openai, gemini or none.")
]
ModelOption = Annotated[
    str | None,
    typer.Option("--model", metavar="ID", help="The vision model: its name, or a folder."),
]
BaseUrlOption = Annotated[
    str | None,
    typer.Option("--base-url", metavar="URL", help="Another address for openai or gemini."),
]
DetectorOption = Annotated[
    str | None,
    typer.Option("--detector", metavar="ID", help="A local detector: a hub name or a folder."),
]
OntologyOption = Annotated[
    str | None, typer.Option("--ontology", metavar="NAME|FILE", help="coco, vidor, pvsg or a file.")
]
PresetOption = Annotated[
    str | None, typer.Option("--preset", metavar="NAME", help="default or paper.")
]
MaxCallsOption = Annotated[
    int | None,
    typer.Option("--max-calls", metavar="N", help="Stop, resumably, at this many model calls."),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Any other setting, such as global_audit.backend=gemini or timeout=30. Repeatable.",
    ),
]


def given(assignments: Iterable[str] | None, **flags: object) -> dict[str, object]:
    """The flags that were typed, as `load_settings` and `change_settings` take them."""
    values = {name: value for name, value in flags.items() if value is not None}
    for assignment in assignments or ():
        name, sign, value = assignment.partition("=")
        if not sign:
            raise InputError("--set takes NAME=VALUE, such as --set timeout=30")
        values[name] = value
    return values
