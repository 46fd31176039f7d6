"""`ask`: a question for one session's memory, or for all."""

from typing import TYPE_CHECKING, Annotated

import typer

from .app import JsonOption, StoreOption, app
from .terminal import Bars, print_json, say

if TYPE_CHECKING:
    from ..memory.answering import Recollection

MOST_SHOWN = 12
"""Citations, and sessions that were not searched. `--json` has the others."""


@app.command()
def ask(
    session: Annotated[
        str, typer.Argument(metavar="SESSION", help="A session's id. Leave it out with --all.")
    ],
    text: Annotated[
        str | None, typer.Argument(metavar="TEXT", help="A question, in English.")
    ] = None,
    options: Annotated[
        list[str] | None,
        typer.Option("--option", metavar="TEXT", help="An answer to choose from. Repeatable."),
    ] = None,
    between: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="START END", help="The seconds that the question is about."),
    ] = None,
    everywhere: Annotated[
        bool, typer.Option("--all", help="Search all the sessions of the store.")
    ] = False,
    use_model: Annotated[
        bool,
        typer.Option(
            "--use-model/--memory-only", help="Whether the session's model may be consulted."
        ),
    ] = True,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer a question from the corrected memory, citing claims and times."""
    from ..workspace import Session

    if everywhere:
        if text is not None or options or between:
            raise typer.BadParameter(
                "--all takes one question in quotes, and no session, --option or --between"
            )
        _search(session, store, as_json)
        return
    if text is None:
        raise typer.BadParameter("give a session and a question, or --all and a question")
    with Bars() as bars:
        asked = Session(session, store, progress=bars)
        found = asked.ask(text, options or (), between=between, use_model=use_model)
    if as_json:
        print_json(found.to_json())
        return
    for line in found.answer.splitlines():
        say(line, "bold")
    _show_grounds(found)


def _search(question: str, store: str | None, as_json: bool) -> None:
    from ..workspace import Workspace

    with Bars() as bars:
        found = Workspace(store, progress=bars).ask(question)
    if as_json:
        print_json(found.to_json())
        return
    say(found.answer, "bold")
    for hit in found.hits:
        say(f"{hit.video} ({hit.session[:8]}): {hit.answer}")
        _show_grounds(hit)
    for other in found.unsearched[:MOST_SHOWN] if found.known else ():
        say(f"{other.video} ({other.session[:8]}) cannot say. {other.reason}")
    if found.known and found.unsearched[MOST_SHOWN:]:
        say(f"{len(found.unsearched) - MOST_SHOWN} more cannot say.")


def _show_grounds(found: "Recollection") -> None:
    for cited in found.citations[:MOST_SHOWN]:
        start, end = f"{cited.start:.1f}", f"{cited.end:.1f}"
        when = f"at {start} s" if start == end else f"{start} to {end} s"
        say(f"  {cited.claim}: {cited.text}, {when} ({cited.status})")
    if found.citations[MOST_SHOWN:]:
        say(f"  and {len(found.citations) - MOST_SHOWN} more: --json lists them")
    for note in found.notes:
        say(f"  {note}", "dim")
