"""The flags that fill the settings, for every command that runs models."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ..memory.errors import InputError

if TYPE_CHECKING:
    from ..workspace import Settings


@dataclass(frozen=True, kw_only=True)
class SettingsFlags:
    backend: Annotated[
        str | None, typer.Option(metavar="NAME", help="local, openai, gemini or none.")
    ] = None
    model: Annotated[
        str | None, typer.Option(metavar="ID", help="The vision model: its name, or a folder.")
    ] = None
    base_url: Annotated[
        str | None, typer.Option(metavar="URL", help="Another address for openai or gemini.")
    ] = None
    detector: Annotated[
        str | None, typer.Option(metavar="ID", help="A local detector: a hub name or a folder.")
    ] = None
    ontology: Annotated[
        str | None,
        typer.Option(metavar="NAME|FILE", help="coco, vidor, pvsg, action_genome or a file."),
    ] = None
    extend: Annotated[
        bool | None,
        typer.Option("--extend", help="Add attributes and relations to the given tracks."),
    ] = None
    fps: Annotated[
        str | None, typer.Option(metavar="N", help="Frames a second of a folder of frames.")
    ] = None
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="default or paper.")] = None
    max_calls: Annotated[
        int | None, typer.Option(metavar="N", help="Stop, resumably, at this many model calls.")
    ] = None
    max_cost: Annotated[
        str | None,
        typer.Option(metavar="DOLLARS", help="Stop, resumably, before hosted models cost more."),
    ] = None
    cascade: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="openai or gemini, for only what stays in doubt."),
    ] = None
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="NAME=VALUE",
            help="Any other setting, such as global_audit.backend=gemini or timeout=30. "
            "Repeatable.",
        ),
    ] = None
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML, YAML or JSON file of settings.")
    ] = None

    def given(self) -> dict[str, object]:
        """The settings that were typed, as `load_settings` and `change_settings` take them."""
        values = {name: value for name, value in asdict(self).items() if value is not None}
        values.pop("config", None)
        if "cascade" in values:
            values["cascade.backend"] = values.pop("cascade")
        for assignment in values.pop("assignments", ()):
            name, sign, value = assignment.partition("=")
            if not sign:
                raise InputError("--set takes NAME=VALUE, such as --set timeout=30")
            values[name] = value
        return values

    def settings(self) -> "Settings":
        from ..workspace import load_settings

        return load_settings(self.config, self.given())


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the options of `SettingsFlags` in place of the keyword parameter `flags`."""
    options = signature(SettingsFlags).parameters

    @wraps(command)
    def gathered(**arguments: Any) -> None:
        flags = SettingsFlags(**{name: arguments.pop(name) for name in options})
        command(**arguments, flags=flags)

    gathered.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            shown
            for name, parameter in signature(command).parameters.items()
            for shown in (options.values() if name == "flags" else [parameter])
        ]
    )
    return gathered
