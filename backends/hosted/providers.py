"""What differs between the hosted providers, as plain facts."""

import os
from dataclasses import dataclass

from ...memory.geometry import Box

GRID = 1000
"""Boxes travel as whole numbers from 0 to this, whatever the size of the picture."""
SHORTEST_SECRET = 8
"""Anything shorter is a placeholder, such as a local server's `EMPTY`."""


@dataclass(frozen=True)
class Provider:
    model: str
    base_url: str
    key_variables: tuple[str, ...]
    url_variables: tuple[str, ...]
    """What the provider's own SDK would read."""
    y_first: bool

    @property
    def key(self) -> str:
        return _first_set(self.key_variables)

    @property
    def usual_url(self) -> str:
        return _first_set(self.url_variables) or self.base_url

    @property
    def box_order(self) -> str:
        return "[ymin, xmin, ymax, xmax]" if self.y_first else "[xmin, ymin, xmax, ymax]"

    def pixels_to_grid(self, box: Box, width: int, height: int) -> list[int]:
        x1, y1, x2, y2 = (
            min(max(round(value / side * GRID), 0), GRID)
            for value, side in zip(box, (width, height) * 2, strict=True)
        )
        return [y1, x1, y2, x2] if self.y_first else [x1, y1, x2, y2]

    def grid_to_pixels(self, box: Box, width: int, height: int) -> Box:
        a, b, c, d = (value / GRID for value in box)
        x1, y1, x2, y2 = (b, a, d, c) if self.y_first else (a, b, c, d)
        return x1 * width, y1 * height, x2 * width, y2 * height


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
    ),
}


def without_keys(text: str) -> str:
    for provider in PROVIDERS.values():
        for name in provider.key_variables:
            if len(key := _first_set((name,))) >= SHORTEST_SECRET:
                text = text.replace(key, "[key]")
    return text
