"""`claims`: all that the memory says."""

from .app import JsonOption, SessionId, StoreOption, app
from .terminal import print_json, print_table


@app.command()
def claims(session: SessionId, store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List every claim, with the ids that the editing commands take."""
    from ..memory.questions import statement
    from ..workspace import StoredSession

    opened = StoredSession(session, store)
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
