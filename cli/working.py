"""What a command shows while the agents work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..memory.errors import BackendError
from ..workspace import Session
from .terminal import Bars, command, print_json


@contextmanager
def at_work(
    open_session: Callable[[Bars], Session], store: str | None, as_json: bool
) -> Iterator[Session]:
    """With progress bars, and the way to go on if the agents are stopped or fail."""
    with Bars() as bars:
        session = open_session(bars)
        resume = command("resume", session.id, store=store)
        bars.on_interrupt = f"Stopped. Nothing is lost; go on with: {resume}"
        try:
            yield session
        except BackendError as error:
            if as_json:
                print_json(session.status().to_json())
            raise BackendError(f"{error}. Go on with: {resume}") from error
