"""`edit`, `lock`, `unlock` and `verify`: decisions about a claim."""

from typing import Annotated

import typer

from ..memory.errors import InputError
from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import ClaimId, NewOption, apply_edit


@app.command()
def edit(
    session: SessionId,
    claim: ClaimId,
    value: Annotated[str | None, typer.Option(help="The right value.")] = None,
    accept: Annotated[bool, typer.Option("--accept", help="It is right.")] = False,
    reject: Annotated[bool, typer.Option("--reject", help="It is wrong.")] = False,
    new: NewOption = False,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Override any claim, lock it, and re-verify what depends on it."""
    if (value is not None) + accept + reject != 1:
        raise InputError("give exactly one of --value, --accept and --reject")
    op = "accept" if accept else "reject" if reject else "rewrite"
    more = {"value": value, "new": new} if op == "rewrite" else {}
    apply_edit(session, supervisor, store, as_json, op=op, claim=claim, **more)


@app.command()
def lock(
    session: SessionId,
    claim: ClaimId,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Keep a claim out of every agent's reach. An undecided one is accepted."""
    apply_edit(session, supervisor, store, as_json, op="lock", claim=claim)


@app.command()
def unlock(
    session: SessionId,
    claim: ClaimId,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Let the agents judge a claim again."""
    apply_edit(session, supervisor, store, as_json, op="unlock", claim=claim)


@app.command()
def verify(
    session: SessionId,
    claims: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CLAIM]...", help="Default: all that are unverified."),
    ] = None,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Have the agents check claims afresh."""
    apply_edit(session, supervisor, store, as_json, op="verify", claims=claims or [])
