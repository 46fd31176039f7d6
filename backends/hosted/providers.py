"""What differs between the hosted providers, as plain facts."""

import os
from dataclasses import dataclass
from typing import Literal, get_args

from ...memory.geometry import Box

GRID = 1000
"""Boxes travel as whole numbers from 0 to this, whatever the size of the picture."""
SHORTEST_SECRET = 8
"""Anything shorter is a placeholder, such as a local server's `EMPTY`."""

ReasoningEffort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]


@dataclass(frozen=True)
class Provider:
    model: str
    base_url: str
    key_variables: tuple[str, ...]
    url_variables: tuple[str, ...]
    """What the provider's own SDK would read."""
    y_first: bool
    efforts: tuple[ReasoningEffort, ...] = get_args(ReasoningEffort)
    free_models: tuple[str, ...] = ()
    """What a key without billing may use. Each has a daily quota of its own."""

    @property
    def key(self) -> str:
        return _first_set(self.key_variables)

    @property
    def usual_url(self) -> str:
        return _first_set(self.url_variables) or self.base_url

    @property
    def box_order(self) -> str:
        return "[ymin, xmin, ymax, xmax]" if self.y_first else "[xmin, ymin, xmax, ymax]"

    def reordered(self, box: Box) -> Box:
        """From our order of a box's numbers to the provider's, or back."""
        a, b, c, d = box
        return (b, a, d, c) if self.y_first else box

    def pixels_to_grid(self, box: Box, width: int, height: int) -> list[int]:
        sides = self.reordered((width, height, width, height))
        shares = (value / side for value, side in zip(self.reordered(box), sides, strict=True))
        return [min(max(round(share * GRID), 0), GRID) for share in shares]


def _first_set(variables: tuple[str, ...]) -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in variables)), "")


PROVIDERS = {
    "openai": Provider(
        model="gpt-6.2-sol",
        base_url="https://api.openai.com/v1",
        key_variables=("OPENAI_API_KEY",),
        url_variables=("OPENAI_BASE_URL", "OPENAI_API_BASE"),
        y_first=False,
    ),
    "gemini": Provider(
        model="gemini-3.1-pro-preview",
        base_url="https://generativelanguage.googleapis.com",
        key_variables=("GOOGLE_API_KEY", "GEMINI_API_KEY"),
        url_variables=("GOOGLE_GEMINI_BASE_URL",),
        y_first=True,
        efforts=("minimal", "low", "medium", "high", "xhigh"),
        free_models=("gemini-3.8-flash", "gemini-3.5-flash-lite"),
    ),
}


def without_keys(text: str) -> str:
    for provider in PROVIDERS.values():
        for name in provider.key_variables:
            if len(key := _first_set((name,))) >= SHORTEST_SECRET:
                text = text.replace(key, "[key]")
    return text
