"""`teach`: look-alikes across the store, and classes of your own."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from .app import JsonOption, StoreOption, SupervisorOption, app
from .terminal import Bars, command, print_json, print_table, say

if TYPE_CHECKING:
    from ..workspace import Taught

MOST_CONFUSIONS = 10
LIMITS = (
    "This names and checks the boxes that the sessions have, and finds no new object. A thing of a "
    "class that it was not shown often gets the nearest class, so look through the names."
)


@app.command()
def teach(
    examples: Annotated[
        Path | None,
        typer.Argument(metavar="[FOLDER]", help="Example pictures, in a subfolder for each class."),
    ] = None,
    rename: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LABEL",
            help="Also name the tracks with this label, such as a detector's `truck` for your "
            "forklifts. Repeatable.",
        ),
    ] = None,
    forget: Annotated[
        list[str] | None,
        typer.Option(metavar="CLASS", help="Drop this class's example pictures. Repeatable."),
    ] = None,
    embedder: Annotated[
        str | None,
        typer.Option(
            metavar="ID", help="A hub name or a folder. Default: the store's, or DINOv2-small."
        ),
    ] = None,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check every label against its look-alikes, and name the tracks that have no class.

    It learns from the labels that you have decided or brought, and from example pictures. It runs
    a small model on this machine, and needs no key.
    """
    from ..workspace import Workspace

    with Bars("Stopped. Nothing is lost: the same command goes on.") as bars:
        taught = Workspace(store, progress=bars).teach(
            examples,
            rename=rename or (),
            forget=forget or (),
            embedder=embedder,
            supervisor=supervisor,
        )
    for warning in taught.warnings:
        say(f"warning: {warning}", "yellow", stderr=True)
    if as_json:
        print_json(taught.to_json())
    elif taught.classes:
        _print(taught, store)


def _print(taught: "Taught", store: str | None) -> None:
    print_table(
        ["class", "examples", "decided", "undecided", "suspects", "named"],
        (list(own.to_json().values()) for own in taught.classes),
    )
    say()
    for pair in taught.confusions[:MOST_CONFUSIONS]:
        say(f"{pair.given} was {pair.found} in {pair.corrected} of {pair.answered} answer(s)")
    people = ", ".join(f"{name} ({count})" for name, count in taught.teachers.items())
    say(f"Lessons {taught.version}" + f", from {people}" * bool(people), "bold")
    say(
        f"{taught.embedded} of {taught.tracks} track(s) could be compared."
        if taught.embedded < taught.tracks
        else f"All {taught.tracks} track(s) were compared."
    )
    if taught.like_none:
        say(f"{taught.like_none} track(s) are like none of the classes, and were not named.")
    say(f"{taught.sessions_changed} session(s) changed.")
    say(LIMITS)
    say(f"Answer what is in doubt: {command('review', store=store)}")
