"""`questions`, `answer` and `spot-check`."""

from typing import Annotated

import typer

from ..memory.errors import InputError
from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import apply_edit
from .terminal import print_json, print_lines, say


@app.command()
def questions(session: SessionId, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the open questions, the most useful first."""
    from ..memory.questions import question_for, queue
    from ..workspace import StoredSession
    from .wording import question_in_words

    memory = StoredSession(session, store).memory
    found = [question_for(memory, claim) for claim in queue(memory)]
    if as_json:
        print_json([question.to_json() for question in found])
    elif found:
        print_lines(line for question in found for line in question_in_words(memory, question))
    else:
        say("No open questions.")


@app.command()
def answer(
    session: SessionId,
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="A question's id.")],
    value: Annotated[
        str,
        typer.Argument(
            metavar="VALUE",
            help="yes, no, or another of its options. For what an object is, any label.",
        ),
    ],
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer an open question, and re-verify what depends on it."""
    apply_edit(session, supervisor, store, as_json, op="answer", question=question, value=value)


@app.command("spot-check")
def spot_check(
    context: typer.Context,
    session: Annotated[
        str | None, typer.Argument(metavar="[SESSION]", help="A session's id, or its start.")
    ] = None,
    size: Annotated[
        int, typer.Option(help="30 right answers bound the errors at 10%. With --all it is 72.")
    ] = 30,
    boxes: Annotated[bool, typer.Option("--boxes", help="Sample the boxes instead.")] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="One sample of all that no person has decided.")
    ] = False,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Ask a random sample of the accepted claims, to bound their error rate."""
    from .report import spot_check_all

    if everything == (session is not None) or (everything and boxes):
        raise InputError("give a session, or --all. Boxes are sampled in one session at a time")
    if session is None:
        source = context.get_parameter_source("size")
        given = source is not None and source.name != "DEFAULT"
        spot_check_all(size if given else None, supervisor, store, as_json)
    else:
        apply_edit(session, supervisor, store, as_json, op="spot_check", boxes=boxes, size=size)
