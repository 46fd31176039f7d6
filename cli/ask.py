"""`ask`: a question for the memory."""

from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, app
from .terminal import print_json, say


@app.command()
def ask(
    session: SessionId,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A question, in English.")],
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer a question from the corrected memory, citing claims and times."""
    from ..workspace import Session

    found = Session(session, store).ask(text)
    if as_json:
        print_json(found.to_json())
        return
    say(found.answer, "bold")
    for cited in found.citations:
        when = f"{cited.start:.1f} to {cited.end:.1f} s"
        say(f"  {cited.claim}: {cited.text}, {when} ({cited.status})")
