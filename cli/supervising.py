"""Commands by which a person changes the memory."""

from typing import Annotated

import typer

from ..memory.errors import InputError
from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app

ClaimId = Annotated[str, typer.Argument(metavar="CLAIM", help="A claim's id: see `claims`.")]
NewOption = Annotated[
    bool, typer.Option("--new", help="Add the value to the ontology if it is missing.")
]


def apply_edit(
    session: str, supervisor: str | None, store: str | None, as_json: bool, **edit: object
) -> None:
    from ..workspace.session import Session
    from .summary import work

    work(
        lambda bars: Session(session, store, progress=bars),
        lambda opened: opened.apply(edit, supervisor=supervisor),
        store,
        as_json,
    )


@app.command()
def answer(
    session: SessionId,
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="A question's id.")],
    value: Annotated[
        str, typer.Argument(metavar="VALUE", help="yes, no, or another of its options.")
    ],
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer an open question, and re-verify what depends on it."""
    apply_edit(session, supervisor, store, as_json, op="answer", question=question, value=value)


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


@app.command()
def undo(
    session: SessionId,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take back the last edit, with all that the agents made of it."""
    apply_edit(session, supervisor, store, as_json, op="undo")


@app.command()
def rollback(
    session: SessionId,
    revision: Annotated[int, typer.Argument(metavar="REVISION", help="A revision: see `log`.")],
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Return to the graph of an earlier revision. The history is kept."""
    apply_edit(session, supervisor, store, as_json, op="rollback", revision=revision)


@app.command("spot-check")
def spot_check(
    session: SessionId,
    size: Annotated[int, typer.Option(help="30 right answers bound the errors at 10%.")] = 30,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask a random sample of the accepted claims, to bound their error rate."""
    apply_edit(session, supervisor, store, as_json, op="spot_check", size=size)
