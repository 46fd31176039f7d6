"""Commands that list, show and delete sessions."""

import json
from typing import Annotated

import typer

from .app import JsonOption, SessionId, StoreOption, app
from .terminal import command, print_json, print_table, say


@app.command()
def sessions(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the sessions, the newest first."""
    from ..storage.store import Store, short_id
    from ..workspace.listing import statuses

    opened = Store(store)
    found = statuses(opened, opened.sessions())
    if as_json:
        print_json([status.to_json() for status in found])
    elif found:
        print_table(
            ["session", "video", "state", "claims", "questions", "created (UTC)"],
            [
                (
                    short_id(s.session),
                    s.video,
                    "queued" if s.queued else s.state,
                    sum(s.claims.values()),
                    s.questions,
                    s.created[:16],
                )
                for s in found
            ],
        )
    else:
        say(f"No sessions yet. Start one with: {command('run', 'VIDEO', store=store)}")


@app.command()
def status(session: SessionId, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Show where a session stands, and what each agent has spent."""
    from ..workspace.session import Session
    from .summary import print_status

    opened = Session(session, store)
    found = opened.status()
    if as_json:
        print_json(found.to_json())
        return
    if found.usage:
        print_table(
            ["agent", "probes", "calls", "tokens in", "tokens out"],
            [(agent, *spent.model_dump().values()) for agent, spent in found.usage.items()],
        )
        say()
    print_status(opened, found, store)


@app.command()
def questions(session: SessionId, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the open questions, the most useful first."""
    from ..workspace.session import Session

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
def claims(session: SessionId, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List every claim, with the ids that the editing commands take."""
    from ..memory.questions import statement
    from ..workspace.session import Session

    opened = Session(session, store)
    memory, found = opened.memory, opened.graph().claims
    if as_json:
        print_json([claim.to_json() for claim in found])
        return
    print_table(
        ["claim", "about", "says", "status", "belief"],
        [
            (
                c.id,
                c.about,
                statement(memory, memory.claims[c.id]),
                f"{c.status}, locked" if c.locked else c.status,
                f"{c.belief:.0%}",
            )
            for c in found
        ],
    )


@app.command()
def ask(
    session: SessionId,
    text: Annotated[str, typer.Argument(metavar="TEXT", help="A question, in English.")],
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Answer a question from the corrected memory, citing claims and times."""
    from ..workspace.session import Session

    found = Session(session, store).ask(text)
    if as_json:
        print_json(found.to_json())
        return
    say(found.answer, "bold")
    for cited in found.citations:
        when = f"{cited.start:.1f} to {cited.end:.1f} s"
        say(f"  {cited.claim}: {cited.text}, {when} ({cited.status})")


@app.command()
def log(
    session: SessionId,
    claim: Annotated[str | None, typer.Argument(metavar="[CLAIM]", help="Only this claim.")] = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show who changed what, when and why."""
    from ..workspace.session import Session

    def change(before: object, after: object) -> str:
        values = dict.fromkeys(
            v if isinstance(v, str) else json.dumps(v) for v in (before, after) if v
        )
        return " -> ".join(values)

    entries = Session(session, store).log(claim)
    if as_json:
        print_json([entry.to_json() for entry in entries])
    else:
        print_table(
            ["rev", "time (UTC)", "actor", "operation", "claim", "value", "reason"],
            [
                (
                    e.revision,
                    e.time[:19],
                    e.actor,
                    e.operation,
                    e.claim,
                    change(e.before, e.after),
                    e.reason,
                )
                for e in entries
            ],
        )


@app.command()
def delete(session: SessionId, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Delete a session and its working copy. Your own files stay."""
    from ..workspace.session import Session

    opened = Session(session, store)
    opened.delete()
    if as_json:
        print_json({"deleted": opened.id})
    else:
        say(f"Deleted session {opened.id}.")
