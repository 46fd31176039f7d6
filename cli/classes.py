"""`classes`, and the commands that change one in all sessions."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from ..memory.errors import ImpactCycleError, InputError
from .app import JsonOption, StoreOption, SupervisorOption, app
from .terminal import Bars, command, print_json, print_table, say

if TYPE_CHECKING:
    from ..workspace import DataSet, Done

ClassName = Annotated[str, typer.Argument(metavar="CLASS", help="See `classes`.")]
STOPPED = "Stopped. The same command goes on from here."


@app.command()
def classes(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the classes of all sessions, those most in use first."""
    from ..workspace import Workspace

    with Bars(STOPPED) as bars:
        dataset = Workspace(store, progress=bars).dataset
        found, last = dataset.classes(), dataset.undoable("classes")
    if as_json:
        print_json([use.to_json() for use in found])
        return
    print_table(["class", "objects", "sessions"], [(u.name, u.objects, u.sessions) for u in found])
    if last:
        unfinished = {"begun": ", which is unfinished", "undoing": ", which is half undone"}
        who = last.supervisor.removeprefix("human:")
        say(f"Last change: {who} {last.summary}{unfinished.get(last.stage, '')}.")


@app.command("add-class")
def add_class(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add a class to the ontology of every session."""
    _change(lambda dataset: dataset.add_class(name, supervisor=supervisor), store, as_json)


@app.command("rename-class")
def rename_class(
    old: ClassName,
    new: Annotated[str, typer.Argument(metavar="NAME")],
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a class another name in every session."""
    _change(lambda dataset: dataset.rename_class(old, new, supervisor=supervisor), store, as_json)


@app.command("merge-class")
def merge_class(
    old: ClassName,
    into: Annotated[str, typer.Argument(metavar="INTO", help="The class that stays.")],
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Make two classes one in every session."""
    _change(lambda dataset: dataset.merge_class(old, into, supervisor=supervisor), store, as_json)


@app.command("undo-class")
def undo_class(
    supervisor: SupervisorOption = None, store: StoreOption = None, as_json: JsonOption = False
) -> None:
    """Take back the last change of a class, in every session. Later edits stand."""

    def undo(dataset: "DataSet") -> "Done":
        if not (last := dataset.undoable("classes")):
            raise InputError("there is no change of a class to undo")
        return dataset.undo(last.id, supervisor=supervisor)

    _change(undo, store, as_json, undoing=True)


def _change(
    make: Callable[["DataSet"], "Done"], store: str | None, as_json: bool, undoing: bool = False
) -> None:
    from ..workspace import Workspace, counted, short_id

    with Bars(STOPPED) as bars:
        done = make(Workspace(store, progress=bars).dataset)
    sessions = counted(done.made, "session")
    if as_json:
        print_json(done.to_json())
    elif undoing:
        say(f"Undone in {sessions}: {done.summary}.")
    else:
        say(f"{done.summary[0].upper()}{done.summary[1:]} in {sessions}.")
        say(f"To take it back: {command('undo-class', store=store)}")
    if done.left:
        if not as_json:
            rows = [(short_id(left.session), left.video, left.why) for left in done.left]
            print_table(["session", "video", "left as it was, because"], rows)
        left = counted(len(done.left), "session")
        raise ImpactCycleError(f"{left} could not be changed: the same command tries again")
