"""Where the lines of "quality against questions" lie, for the page and the file to draw."""

from collections.abc import Sequence
from math import ceil

from ...memory.record import Record
from .report import Milestone


class Chart(Record):
    """Each line is an SVG's `points` in a square of 100, with 0 decisions on the left."""

    decisions: int
    errors: int
    """The ends of the two axes."""
    expected: str
    found: str


def chart_of(progress: Sequence[Milestone]) -> Chart | None:
    if not progress:
        return None
    last = progress[-1]
    top = max(ceil(progress[0].expected_errors), last.found, 1)

    def line(heights: list[float]) -> str:
        return " ".join(
            f"{100 * point.decisions / last.decisions:.1f},{100 - 100 * height / top:.1f}"
            for point, height in zip(progress, heights, strict=True)
        )

    return Chart(
        decisions=last.decisions,
        errors=top,
        expected=line([point.expected_errors for point in progress]),
        found=line([point.found for point in progress]),
    )
