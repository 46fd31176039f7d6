"""Frames and repairs in words, the same in the report, the table of claims and the terminal."""

from collections.abc import Sequence

from ..memory.claims import Claim
from ..memory.record import Json
from ..memory.state import Memory

MOST_SPANS = 5
REPAIRS = {
    "merge": "joins {entity} to {into}",
    "split": "splits {entity} at frame {frame}",
    "swap": "swaps the boxes of {entity} and {other} from frame {frame}",
    "set_boxes": "gives {entity} the suggested boxes",
    "remove_boxes": "removes the boxes of {entity} from frames {start} to {end}",
    "trim": "trims {entity} to frames {start} to {end}",
    "fill": "fills the gaps of {entity} on frames {start} to {end}",
    "add_entity": "adds it as a new {label}",
    "set_span": "moves {relation} to frames {start} to {end}",
}


def frames_in_words(spans: Sequence[tuple[int, int]]) -> str:
    first, last = spans[0][0], spans[-1][1]
    if len(spans) > MOST_SPANS:
        return f"{sum(end - start + 1 for start, end in spans)} frames between {first} and {last}"
    named = ", ".join(f"{start}" if start == end else f"{start} to {end}" for start, end in spans)
    return f"frame {named}" if first == last else f"frames {named}"


def repairs_in_words(memory: Memory, claim: Claim) -> dict[str, str]:
    """What each answer does, if it does anything."""
    repairs = memory.repairs_of(claim).items()
    return {answer: ", and ".join(map(_in_words, edits)) for answer, edits in repairs if edits}


def _in_words(edit: Json) -> str:
    """A kind of the user's own may repair with any edit."""
    return REPAIRS.get(edit["op"], "makes the edit {op}").format_map(edit)
