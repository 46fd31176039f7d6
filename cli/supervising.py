"""Commands by which a person changes the memory."""

from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, app

SupervisorOption = Annotated[
    str | None,
    typer.Option(
        envvar="IMPACT_CYCLE_SUPERVISOR", help="Your name for the log. Default: your login."
    ),
]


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
    from ..graph_flow.session import Session
    from .summary import work

    work(
        lambda bars: Session(session, store, progress=bars),
        lambda opened: opened.answer(question, value, supervisor=supervisor),
        store,
        as_json,
    )
