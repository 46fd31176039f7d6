"""`sessions`, `status` and `delete`."""

from .app import JsonOption, SessionId, StoreOption, app
from .terminal import command, print_json, print_table, say


@app.command()
def sessions(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the sessions, the newest first."""
    from ..workspace import Workspace, short_id
    from .summary import state_of

    workspace = Workspace(store)
    found = workspace.statuses()
    if as_json:
        print_json([status.to_json() for status in found])
        return
    if found:
        names = workspace.names()
        print_table(
            ["session", "video", "state", "claims", "questions", "created (UTC)"],
            [
                (
                    short_id(s.session),
                    names.get(s.session, s.video),
                    state_of(s),
                    sum(s.claims.values()),
                    s.questions,
                    s.created[:16],
                )
                for s in found
            ],
        )
    else:
        say(f"No sessions yet. Start one with: {command('run', 'VIDEO', store=store)}")
    if refused := workspace.refusals():
        say()
        print_table(["refused by a batch", "why"], [(r.file, r.error) for r in refused])


@app.command()
def status(session: SessionId, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Show where a session stands, and what each agent has spent."""
    from ..workspace import StoredSession
    from .summary import print_status

    opened = StoredSession(session, store)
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
def delete(session: SessionId, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Delete a session and its working copy. Your own files stay."""
    from ..workspace import Session

    opened = Session(session, store)
    opened.delete()
    if as_json:
        print_json({"deleted": opened.id})
    else:
        say(f"Deleted session {opened.id}.")
