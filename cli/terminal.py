"""Printing, progress bars and Ctrl-C."""

import json
import os
import re
import shlex
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import TracebackType
from typing import Self

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    ProgressColumn,
    Task,
    TaskProgressColumn,
    TimeElapsedColumn,
)
from rich.table import Table
from rich.text import Text

from ..workspace import without_password

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
MOST_FOLDED_ROWS = 200
"""Fitting a table to the terminal takes rich over a millisecond a row."""
SECONDS_BEFORE_A_GUESS, SECONDS_BETWEEN_LINES = 5, 30


def _console(stderr: bool = False) -> Console:
    # No markup: a label such as "[bold]" is text.
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    return console


def say(text: str = "", style: str | None = None, stderr: bool = False) -> None:
    _console(stderr).print(CONTROL.sub(" ", text), style=style, soft_wrap=True)


def print_lines(lines: Iterable[str]) -> None:
    """Without a style, and so quick enough for thousands."""
    for line in lines:
        print(CONTROL.sub(" ", line))


def print_json(document: object) -> None:
    print(json.dumps(document))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [[CONTROL.sub(" ", "" if c is None else str(c)) for c in row] for row in rows]
    if len(cells) > MOST_FOLDED_ROWS:
        widths = [max(map(cell_len, column)) for column in zip(headings, *cells, strict=True)]
        for row in (headings, *cells):
            print("  ".join(map(set_cell_size, row, widths)).rstrip())
        return
    table = Table(box=None, pad_edge=False)
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in cells:
        table.add_row(*row)
    _console().print(table)


def command(*words: str, store: str | None) -> str:
    """A line that the user can paste."""
    return shlex.join(
        [_program(), *words, *(["--store", without_password(store)] if store else [])]
    )


def _program() -> str:
    """After `make demo`, the command is in an environment that is not on the PATH."""
    started = Path(sys.argv[0])
    if started.stem != "impact-cycle" or shutil.which("impact-cycle"):
        return "impact-cycle"
    return str(started.relative_to(Path.cwd()) if started.is_relative_to(Path.cwd()) else started)


def stop_on_interrupt() -> None:
    """Make Ctrl-C end the process without waiting for a model's threads."""
    signal.signal(signal.SIGINT, lambda *_: os._exit(0))


def roughly(seconds: float) -> str:
    if seconds < 100:
        return f"{max(round(seconds), 1)} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def _time_left(task: Task) -> str:
    if "ends" in task.fields:
        left = task.fields["ends"] - time.monotonic()
    else:
        left = task.time_remaining if (task.elapsed or 0) > SECONDS_BEFORE_A_GUESS else None
    return f"about {roughly(left)} left" if left and left > 0 else ""


class _TimeLeft(ProgressColumn):
    def render(self, task: Task) -> Text:
        return Text(_time_left(task))


class Bars:
    """Progress on stderr: bars in a terminal, and a line for each task in a log."""

    def __init__(self, on_interrupt: str = "Stopped.") -> None:
        self._console = _console(stderr=True)
        self._bars = Progress(
            "{task.description}",
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(),
            _TimeLeft(),
            console=self._console,
            transient=True,
            disable=not self._console.is_terminal,
        )
        self._tasks: dict[str, Task] = {}
        self._lock = threading.Lock()
        self._told_at = time.monotonic()
        self.on_interrupt = on_interrupt

    def __call__(self, name: str, done: float, total: float | None) -> None:
        from ..workspace import WHOLE_VIDEO  # Too heavy for `--help`.

        with self._lock:
            if name not in self._tasks:
                self._bars.add_task(name)
                self._tasks[name] = self._bars.tasks[-1]
                if self._bars.disable and name != WHOLE_VIDEO:
                    say(f"{name}...", stderr=True)
            task = self._tasks[name]
            if done < task.completed:  # It begins again, for the next window or video.
                self._bars.reset(task.id)
            self._bars.update(task.id, completed=done, total=total, visible=done != total)
            if name == WHOLE_VIDEO and total:
                task.fields["ends"] = time.monotonic() + total - done
            if self._bars.disable:
                whole = self._tasks.get(WHOLE_VIDEO)
                self._log(whole if whole and whole.visible else task)

    def _log(self, task: Task) -> None:
        if time.monotonic() - self._told_at > SECONDS_BETWEEN_LINES and (left := _time_left(task)):
            say(f"{task.description}: {task.percentage:.0f}%, {left}", stderr=True)
            self._told_at = time.monotonic()

    def _interrupt(self, *_: object) -> None:
        # Unwinding would wait for the model's threads, and a session survives being killed.
        self._bars.stop()
        say(self.on_interrupt, stderr=True)
        os._exit(130)

    def __enter__(self) -> Self:
        self._handler = signal.signal(signal.SIGINT, self._interrupt)
        self._bars.start()
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if not self._bars.disable:
            self._bars.stop()
        signal.signal(signal.SIGINT, self._handler)
