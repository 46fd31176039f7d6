"""The application, and the arguments that its commands share."""

from typing import Annotated

import typer

app = typer.Typer(
    help="Correct what a model believes about a video, one small claim at a time.",
    no_args_is_help=True,
    add_completion=False,
    # A pretty traceback prints local variables, and one of them may be a key.
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

SessionId = Annotated[
    str, typer.Argument(metavar="SESSION", help="A session's id, or its first characters.")
]
StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="PATH|URL",
        help="Where sessions are kept: a folder, or postgresql://USER@HOST/NAME. "
        "Default: IMPACT_CYCLE_STORE, or your data folder.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
DryRunOption = Annotated[
    bool,
    typer.Option("--dry-run", help="Only tell the keyframes, and roughly the requests and time."),
]
SupervisorOption = Annotated[
    str | None,
    typer.Option(
        envvar="IMPACT_CYCLE_SUPERVISOR", help="Your name for the log. Default: your login."
    ),
]
