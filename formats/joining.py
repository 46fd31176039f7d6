"""What the formats that hold many videos in one JSON file have in common."""

import json
from collections import Counter
from typing import Any

from ..memory.errors import InputError, listed


def union(values: list[Any]) -> Any:
    """Lists as their union, tables key by key, and of anything else the first."""
    if all(isinstance(value, dict) for value in values):
        keys = dict.fromkeys(key for value in values for key in value)
        return {key: union([value[key] for value in values if key in value]) for key in keys}
    if all(isinstance(value, list) for value in values):
        unique = {json.dumps(item, sort_keys=True): item for value in values for item in value}
        return list(unique.values())
    return values[0]


def require_distinct(videos: list[list[str]]) -> None:
    names = Counter(own[0] for own in videos if own)
    if twice := [name for name, times in names.items() if times > 1]:
        raise InputError(
            f"one file could not tell the videos named {listed(twice)} apart: export to a folder"
        )
