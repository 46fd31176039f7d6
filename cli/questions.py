"""`questions`, `answer` and `spot-check`."""

from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import apply_edit
from .terminal import print_json, print_table, say


@app.command()
def questions(session: SessionId, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the open questions, the most useful first."""
    from ..workspace import Session

    found = Session(session, store).questions()
    if as_json:
        print_json([question.to_json() for question in found])
    elif found:
        print_table(
            ["id", "question", "answers", "frame", "boxes"],
            [
                (
                    q.id,
                    q.text,
                    " / ".join(q.options),
                    q.frame,
                    " ".join(str([*map(round, b)]) for b in q.boxes),
                )
                for q in found
            ],
        )
    else:
        say("No open questions.")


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
