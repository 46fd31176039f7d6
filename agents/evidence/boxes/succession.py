"""What was worked out of a scene holds for the next one, except near the boxes that changed."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..tracks.paths import Floats, Path, shared_areas
from .habits import Habits, sides
from .scene import Scene

SAME_HABIT = 0.02
"""In sides of a box."""


def succeeding(earlier: Iterable[Scene], new: Scene) -> Scene:
    """The new scene with what still holds of the latest like it, or that one if nothing changed."""
    alike = [s for s in earlier if (s.witnesses, s.footage) == (new.witnesses, new.footage)]
    if not alike:
        return new
    old = alike[-1]
    was, now = ({_content(path): path for path in scene.paths} for scene in (old, new))
    if list(was) == list(now):
        return old
    if new.paths and _agree(old.habits, new.habits):
        # The old margins stay, so that small shifts add up until all is checked anew.
        new.habits = replace(new.habits, margins=old.habits.margins)
        gone, come = (
            _rows(a[key] for key in a.keys() - b.keys()) for a, b in ((was, now), (now, was))
        )
        moved = np.array(list(gone ^ come)).reshape(-1, 5)
        far = {now[key].id for key in was.keys() & now.keys() if not _is_near(now[key], moved)}
        new.suspected = {key: found for key, found in old.suspected.copy().items() if key[0] in far}
    return new


def _content(path: Path) -> tuple[str, str, bytes, bytes]:
    return path.id, path.label, path.frames.tobytes(), path.boxes.tobytes()


def _rows(paths: Iterable[Path]) -> set[tuple[float, ...]]:
    """Frame and corners: a box that only passes to another id is the same to its neighbours."""
    return {tuple(row) for p in paths for row in np.column_stack([p.frames, p.boxes]).tolist()}


def _is_near(path: Path, rows: Floats) -> bool:
    rows = rows[(path.start <= rows[:, 0]) & (rows[:, 0] <= path.end)]
    own = path.boxes_at(rows[:, 0].astype(np.int64))
    return bool(shared_areas(own + sides(own) * (-0.5, -0.5, 0.5, 0.5), rows[:, 1:]).any())


def _agree(a: Habits, b: Habits) -> bool:
    margins = (a.margins.get(w, 0) - b.margins.get(w, 0) for w in {*a.margins, *b.margins})
    same = all(np.abs(margin).max() < SAME_HABIT for margin in margins)
    return same and np.array_equal(a.limits, b.limits)
