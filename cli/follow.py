"""`follow`, `masks` and `correct-mask`: what a segmenter does."""

import re
import signal
from collections.abc import Callable
from threading import Event
from typing import TYPE_CHECKING, Annotated

import typer

from ..memory.errors import InputError
from .app import JsonOption, SessionId, StoreOption, SupervisorOption, app
from .editing import BOX, EntityId, Frame, NewOption, corners

if TYPE_CHECKING:
    from ..workspace import Followed, Masked, Session

InsideOption = Annotated[
    list[str] | None, typer.Option("--inside", metavar="X,Y", help="A point on it. Repeatable.")
]
OutsideOption = Annotated[
    list[str] | None, typer.Option("--outside", metavar="X,Y", help="One beside it. Repeatable.")
]
StartOption = Annotated[int | None, typer.Option(help="The first frame. Default: the video's.")]
EndOption = Annotated[int | None, typer.Option(help="The last frame. Default: the video's.")]


@app.command()
def follow(
    session: SessionId,
    entity: Annotated[
        str | None, typer.Argument(metavar="[ENTITY]", help="An entity's id. Or give --label.")
    ] = None,
    label: Annotated[str | None, typer.Option(help="What a new object is.")] = None,
    frame: Annotated[
        int | None, typer.Option(help="Where to start. Default: at both ends of the track.")
    ] = None,
    box: Annotated[str | None, typer.Option(help=f"{BOX} Default: the entity's.")] = None,
    inside: InsideOption = None,
    outside: OutsideOption = None,
    start: StartOption = None,
    end: EndOption = None,
    new: NewOption = False,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Turn one box or point into a track, or carry a corrected box on to its neighbours."""
    points = _points(inside), _points(outside)
    given = None if box is None else _numbers(corners(box), box, "box")

    def work(opened: "Session", stop: Event) -> "Followed":
        return opened.follow(
            entity,
            label=label,
            new=new,
            frame=frame,
            box=given,
            inside=points[0],
            outside=points[1],
            start=start,
            end=end,
            supervisor=supervisor,
            stop=stop,
            wait=False,
        )

    _carry_out(work, session, store, as_json)


@app.command()
def masks(
    session: SessionId,
    entities: Annotated[
        list[str] | None, typer.Argument(metavar="[ENTITY]...", help="Default: all.")
    ] = None,
    start: StartOption = None,
    end: EndOption = None,
    step: Annotated[int, typer.Option(min=1, help="Only frames 0, N, 2N and so on.")] = 1,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Give a mask to each box that has none."""

    def work(opened: "Session", stop: Event) -> "Masked":
        return opened.add_masks(
            *entities or (), start=start, end=end, step=step, supervisor=supervisor, stop=stop
        )

    _carry_out(work, session, store, as_json)


@app.command()
def correct_mask(
    session: SessionId,
    entity: EntityId,
    frame: Frame,
    inside: InsideOption = None,
    outside: OutsideOption = None,
    supervisor: SupervisorOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Correct an entity's mask on one frame, by points on the object and beside it."""
    on, off = _points(inside), _points(outside)
    if not (on or off):
        raise InputError("give at least one point, with --inside or --outside")

    def work(opened: "Session", stop: Event) -> "Masked":
        return opened.correct_mask(
            entity, frame, inside=on, outside=off, supervisor=supervisor, wait=False
        )

    _carry_out(work, session, store, as_json)


def _points(given: list[str] | None) -> list[list[float]]:
    return [_numbers(re.findall(r"[^\s,\[\]()]+", text), text, "point") for text in given or ()]


def _numbers(words: list[str], text: str, what: str) -> list[float]:
    try:
        return [float(word) for word in words]
    except ValueError:
        raise InputError(f"{text!r} is not a {what}: give numbers, in pixels") from None


def _carry_out(
    work: Callable[["Session", Event], "Followed | Masked"],
    session: str,
    store: str | None,
    as_json: bool,
) -> None:
    from ..workspace import Session
    from .summary import print_status
    from .terminal import Bars, print_json, say
    from .working import at_work

    def wind_up(*_: object) -> None:
        stop.set()
        signal.signal(signal.SIGINT, give_up)
        say("Stopping. What was found is kept, unless you press Ctrl-C again.", stderr=True)

    with Bars("Stopped. Nothing was changed.") as bars:
        stop, give_up = Event(), signal.signal(signal.SIGINT, wind_up)
        made = work(Session(session, store, progress=bars), stop)
    if not as_json:
        say(f"Revision {made.revision}: {made.text}" if made.revision else made.text, "bold")
    with at_work(lambda bars: Session(session, store, progress=bars), store, as_json) as opened:
        status = opened.work() if made.revision else opened.status()
    if as_json:
        print_json(status.to_json() | {"made": made.to_json() | {"text": made.text}})
    else:
        print_status(opened, status, store)
