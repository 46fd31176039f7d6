"""The claims as a spreadsheet, one a row."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from ..memory.past import deciders
from ..memory.questions import statement
from ..memory.record import Json
from ..memory.state import Memory
from .format import Format, Part
from .wording import repairs_in_words

COLUMNS = (
    *("id", "type", "about", "name", "value", "status", "belief", "locked"),
    *("subject", "object", "start", "end", "first_value", "decided_by", "reason", "statement"),
    "repairs",
)
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def write(memory: Memory) -> bytes:
    return _table(COLUMNS, _rows(memory))


def join(parts: list[Part]) -> bytes:
    """Each row comes after the name of its video and the id of its session."""
    rows = (
        {"video": part.video, "session": part.session} | row
        for part in parts
        for row in csv.DictReader(io.StringIO(part.content.decode("utf-8-sig"), newline=""))
    )
    return _table(("video", "session", *COLUMNS), rows)


def _rows(memory: Memory) -> Iterator[Json]:
    first_values: dict[str, str] = {}
    for entry in memory.entries:
        for effect in entry["effects"]:
            if effect.get("status"):
                first_values.setdefault(effect["claim"], effect["after"])
    decided_by = deciders(memory)
    for claim in memory.claims.values():
        subjects = memory.subjects_of(claim)
        row = dict(claim) | dict(zip(("start", "end"), memory.frames_of(claim), strict=True))
        if len(subjects) > 1:
            row |= {"subject": subjects[0], "object": subjects[1]}
        elif not (claim.sightings or memory.entities[claim.about].extent):
            row |= {"start": "", "end": ""}
        repairs = repairs_in_words(memory, claim).items()
        yield row | {
            "id": claim.id,
            "status": memory.status_of(claim),
            "belief": round(claim.belief, 4),
            "locked": str(claim.locked).lower(),
            "first_value": first_values.get(claim.id),
            "decided_by": decided_by.get(claim.id),
            "reason": "its entity was rejected" if memory.is_retired(claim) else claim.reason,
            "statement": statement(memory, claim),
            "repairs": "; ".join(f"{answer} {repair}" for answer, repair in repairs),
        }


def _table(columns: Sequence[str], rows: Iterable[Json]) -> bytes:
    text = io.StringIO()
    table = csv.DictWriter(text, columns, extrasaction="ignore")
    table.writeheader()
    for row in rows:
        table.writerow({name: _inert(value) for name, value in row.items()})
    # Excel needs a byte-order mark to read accents, and some other readers stumble over one.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")


def _inert(value: object) -> object:
    """A spreadsheet would run a label such as `=cmd|...` as a formula."""
    risky = isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{value}" if risky else value


FORMAT = Format(
    name="csv",
    suffix=".claims.csv",
    write_memory=lambda memory, _: write(memory),
    leaves_out=["boxes, evidence and history (the format `memory` has them)"],
    join=join,
)
