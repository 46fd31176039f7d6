"""MOTChallenge's text: frame, id, left, top, width, height, and then flag, class and visibility.

Frames and pixels count from 1. A tracker writes its score for the flag, and no class.
"""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from statistics import fmean
from typing import Any

from ..memory import limits
from ..memory.errors import InputError
from ..memory.geometry import Box
from ..memory.lexicon import plain
from ..memory.record import Json
from ..memory.scene import Entity
from .exchange import Incoming, Outgoing
from .format import Format
from .shapes import tidy, xywh_to_xyxy, xyxy_to_xywh

COLUMNS = {
    "frame": "frame|^f",
    "id": "id|track|obj",
    "left": "left|x",
    "top": "top|y",
    "width": "width|w$",
    "height": "height|h$",
}
"""With what a header may call each."""
CLASSES = {1: "person", 2: "person", 3: "car", 4: "bicycle", 5: "motorcycle", 7: "person"}
"""Those that are objects. 2 rides and 7 stands still; the others mark what is to be ignored."""
FIRST_FREE_CLASS = 14
FLAG, CLASS, VISIBILITY = 6, 7, 8
TITLE_LINES = 10


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    numbers: list[float]
    delimiter: str

    @property
    def kind(self) -> int | None:
        """With ten columns, the last three are a place in the world."""
        return int(self.numbers[CLASS]) if CLASS < len(self.numbers) <= VISIBILITY + 1 else None

    def text(self, changes: dict[int, float]) -> str:
        cells = (str(changes.get(at, cell)) for at, cell in enumerate(self.cells))
        return self.delimiter.join(cells)


def _cells(line: str) -> tuple[list[str], str]:
    delimiter = next((mark for mark in ";\t,|" if mark in line), " ")
    cells = next(csv.reader([line.strip()], delimiter=delimiter, skipinitialspace=True), [])
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells, delimiter


def _number(cell: str) -> float:
    """A comma that did not part two cells is a decimal one."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan


def _is_row(line: str) -> bool:
    cells = _cells(line)[0] if len(line) < 1000 else []
    return len(cells) >= len(COLUMNS) and all(math.isfinite(_number(c)) for c in cells[:2])


def recognises(document: Any) -> bool:
    lines = document[:20_000].splitlines() if isinstance(document, str) else []
    rows = filter(_is_row, islice(filter(str.strip, lines), TITLE_LINES))
    return any(_number(_cells(row)[0][1]).is_integer() for row in rows)


def _rows(lines: list[str]) -> Iterator[Row]:
    limits.at_most(limits.BOXES + TITLE_LINES, len(lines), "boxes")
    width = 0
    for at, line in enumerate(lines):
        if line.lstrip().startswith("#"):
            continue
        if len(line) > 1000:
            raise InputError(f"line {at + 1} is too long for a row of MOT text")
        cells, delimiter = _cells(line)
        if cells and not width and not _is_row(line):
            _check_header(cells)
        elif cells:
            width = width or len(cells)
            yield Row(at, cells, _numbers(cells, at + 1, width), delimiter)


def _check_header(cells: list[str]) -> None:
    named = zip(COLUMNS.values(), map(str.lower, cells), strict=False)
    if len(cells) >= len(COLUMNS) and sum(not re.search(*pair) for pair in named) in range(1, 6):
        raise InputError(
            f"its columns are {', '.join(cells):.100}, but MOT's begin {', '.join(COLUMNS)}"
        )


def _numbers(cells: list[str], line: int, width: int) -> list[float]:
    if len(cells) != width:
        raise InputError(f"line {line} has {len(cells)} values, where the first row has {width}")
    numbers = list(map(_number, cells))
    for at, (cell, number) in enumerate(zip(cells, numbers, strict=True)):
        name = [*COLUMNS, "score", "class", "visibility"][at] if at <= VISIBILITY else "value"
        if not math.isfinite(number) or (at < 2 and not number.is_integer()):
            raise InputError(f"line {line}: the {name} is {cell!r:.40}, which is no usable number")
        if number < 0 and name in ("frame", "width", "height"):
            raise InputError(f"line {line}: the {name} is {cell}, which is below 0")
    return numbers


class Table:
    def __init__(self, document: Json) -> None:
        self.lines: list[str] = document["text"].splitlines()
        self.rows = list(_rows(self.lines))
        self.names: list[str] = document.get("labels", [])
        self.first_frame = 0 if any(row.numbers[0] == 0 for row in self.rows) else 1

    def label_of(self, row: Row) -> str | None:
        """None for a region that the file marks as to be ignored."""
        kind = row.kind
        if kind and 0 < kind <= len(self.names):
            return self.names[kind - 1]
        if kind is None or kind <= 1:
            return "person"
        # Trackers for other classes number them in their own way, and know no visibility.
        if kind in CLASSES and row.numbers[-1] >= 0:
            return CLASSES[kind]
        return f"class {kind}" if row.numbers[FLAG] else None

    def place_of(self, row: Row) -> tuple[str, int]:
        """A detection has the id -1, and is an entity of its own."""
        frame, track = map(int, row.numbers[:2])
        return str(track) if track >= 0 else f"line{row.line + 1}", frame - self.first_frame


def to_graph(document: Json, job: Incoming) -> Json:
    if names := job.text_beside("labels.txt"):
        document["labels"] = [name.strip() for name in names.strip().splitlines()]
    table, entities = Table(document), dict[str, Json]()
    scores: dict[str, list[float]] = {}
    ignored, mixed = [], []
    for row in table.rows:
        key, frame = table.place_of(row)
        if (label := table.label_of(row)) is None:
            ignored.append(key)
            continue
        entity = entities.setdefault(key, {"id": key, "label": label, "boxes": []})
        left, top, width, height = row.numbers[2:FLAG]
        box = xywh_to_xyxy(tidy(left - 1), tidy(top - 1), width, height)
        entity["boxes"].append({"frame": frame, "box": box})
        scores.setdefault(key, []).extend(row.numbers[FLAG:CLASS])
        mixed += [key] * (label != entity["label"])
    every = {score for own in scores.values() for score in own}
    if every - {0, 1} and min(every) >= 0 and max(every) <= 1:
        for key, own in scores.items():
            entities[key]["score"] = round(fmean(own), 6)
    job.labels += table.names
    if not table.first_frame:
        job.warnings.append("MOT counts frames from 1, but this file has a frame 0, and so from 0")
    job.warn("regions that are marked to be ignored are kept, but not checked", ignored)
    job.warn("the first class is taken for tracks that change it", mixed)
    return {"entities": list(entities.values())}


def write(job: Outgoing) -> bytes:
    table = Table(job.original or {"text": ""})
    old = {table.place_of(row): row for row in table.rows if table.label_of(row)}
    blank = Row(0, ["1"] * (VISIBILITY + 1), [1] * (VISIBILITY + 1), ",")
    usual = next(iter(old.values()), blank)
    entities = [e if job.original else job.filled_in(e) for e in job.graph.entities if e.boxes]
    lone = {
        e.id for e in entities if len(e.boxes) == 1 and e.id.startswith("line") and job.original
    }
    numbers = job.numbers(lone, reserved=(int(row.numbers[1]) for row in table.rows))
    classes = _classes(job, table, entities) if usual.kind is not None else {}
    lines: dict[int, str | None] = {row.line: None for row in old.values()}
    added = []
    for entity in entities:
        traced = job.lineage.trace(entity)
        model = next((old[s.origin, s.frame] for s in traced if s.origin), usual)
        for seen in traced:
            changes = {} if seen.intact else dict(enumerate(_xywh(seen.box), 2))
            row = old[seen.origin, seen.frame] if seen.origin else model
            if entity.id not in lone and (row.numbers[1] != numbers[entity.id] or row is blank):
                changes[1] = numbers[entity.id]
            if classes and (row is blank or table.label_of(row) != entity.label):
                changes[CLASS] = classes[entity.label]
                changes |= {} if row.numbers[FLAG] else {FLAG: 1}
            if seen.origin:
                lines[row.line] = row.text(changes) if changes else table.lines[row.line]
            else:
                changes[0] = seen.frame + table.first_frame
                added.append((seen.frame, row.text(changes)))
    if not classes:
        job.omit("the labels of", (e.id for e in entities if plain(e.label) != "person"))
    if job.original is None:  # As ground truth, in which a score below 1 would mean "ignore".
        job.omit_scores()
    job.omit_boxless()
    job.omit_attributes()
    job.omit_relations()
    kept = (lines.get(at, line) for at, line in enumerate(table.lines))
    written = [*(line for line in kept if line is not None), *(text for _, text in sorted(added))]
    return "".join(f"{line}\n" for line in written).encode()


def _xywh(box: Box) -> list[float]:
    left, top, width, height = xyxy_to_xywh(box)
    return [tidy(left + 1), tidy(top + 1), width, height]


def _classes(job: Outgoing, table: Table, entities: list[Entity]) -> dict[str, int]:
    """The number of each label: the file's, or else MOTChallenge's, or else a new one."""
    if table.names:
        known = {plain(name): number for number, name in enumerate(table.names, 1)}
    else:
        known = {name: number for number, name in reversed(CLASSES.items())} | {"pedestrian": 1}
    known |= {plain(table.label_of(row) or ""): row.kind or 0 for row in reversed(table.rows)}
    free = count(
        max(
            len(table.names) + 1 if table.names else FIRST_FREE_CLASS,
            *(n + 1 for n in known.values()),
        )
    )
    new = {
        name: next(free)
        for name in dict.fromkeys(plain(e.label) for e in entities)
        if name not in known
    }
    job.omit("the names of the classes", (f"{number} is {name}" for name, number in new.items()))
    return {entity.label: (known | new)[plain(entity.label)] for entity in entities}


FORMAT = Format(
    name="mot",
    title="MOT text",
    suffix=".mot.txt",
    recognises=recognises,
    only=lambda text, index: {"text": text},
    read=to_graph,
    write=write,
)
