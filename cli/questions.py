"""`questions`, `answer` and `spot-check`."""

from typing import TYPE_CHECKING, Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import apply_edit
from .terminal import print_json, print_table, say

if TYPE_CHECKING:
    from ..memory.questions import Question


@app.command()
def questions(session: SessionId, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the open questions, the most useful first."""
    from ..workspace import Session

    found = Session(session, store).questions()
    if as_json:
        print_json([question.to_json() for question in found])
    elif found:
        print_table(
            ["id", "kind", "question", "answers", "reaches", "look at"],
            [(q.id, q.kind, q.text, answers_to(q), _reach(q), _sightings(q)) for q in found],
        )
    else:
        say("No open questions.")


def answers_to(question: "Question") -> str:
    return " / ".join(question.options)


def _reach(question: "Question") -> str:
    start, end = question.start, question.end
    return f"frame {start}" if start == end else f"frames {start} to {end}"


def _sightings(question: "Question") -> str:
    return "; ".join(
        f"{seen.entity or 'a new object'} on frame {seen.frame} at {[*map(round, seen.box)]}"
        for seen in question.sightings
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
