"""What `eval --relations` does."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from ...formats.files import write_whole
from ...memory.errors import InputError
from ...memory.record import Json
from ...workspace import Progress, Settings, check_usable, in_force
from ..cases import find_cases
from ..runs import Bench
from .trials import extended, from_raw, moved

TRIALS = {"raw": from_raw, "extend": extended, "spans": moved}
SHARES = {
    "relation recall": ("found", "true"),
    "moved spans mended": ("moved, mended", "moved"),
    "snapped spans mended": ("snapped, mended", "snapped"),
    "right spans asked about": ("asked about", "right spans"),
}


def evaluate_relations(
    folders: Sequence[Path],
    output: Path,
    settings: Settings,
    cache: Path,
    progress: Progress,
    *,
    trial: str,
    limit: int | None = None,
    seed: int = 0,
) -> Json:
    """Writes results.json into `output`, and gives what it holds."""
    if (run := TRIALS.get(trial.strip().lower())) is None:
        raise InputError(f"--relations takes {', '.join(TRIALS)}, not {trial!r}")
    cases = [c for c in find_cases(folders, limit) if c.truth.relations]
    if not (cases := [case for case in cases if case.has_boxes or run is from_raw]):
        needs = "relations" if run is from_raw else "both tracks and relations"
        raise InputError(f"no ground truth in these folders has {needs}")
    check_usable(settings := in_force(settings))
    bench, videos = Bench(output, cache, progress), {}
    for done, case in enumerate(cases):
        progress("Measuring relations", done, len(cases))
        videos[f"{case.media.parent.name}/{case.media.name}"] = run(bench, case, settings, seed)
    total: Counter[str] = Counter()
    for counts in videos.values():
        total.update(counts)
    results: Json = {"videos": videos, "all": total, "figures": figures(total), "seed": seed}
    content = results | {"settings": settings.to_json()}
    write_whole(output / "results.json", json.dumps(content, indent=1).encode())
    return content


def figures(counts: Counter[str]) -> dict[str, float]:
    """Those for which there is something to count."""
    found = {name: counts[a] / counts[b] for name, (a, b) in SHARES.items() if counts[b]}
    if counts["held"] and counts["not held"]:
        right = (counts[f"{side}, right"] / counts[side] for side in ("held", "not held"))
        found["held or not, balanced accuracy"] = sum(right) / 2
    return {name: round(value, 3) for name, value in found.items()}
