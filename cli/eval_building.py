"""`eval --build`."""

from pathlib import Path

from .settings_options import SettingsFlags
from .terminal import Bars, print_json, print_table, say

HEADING = "IDF1", "HOTA", "F1 of boxes", "F1 of entities", "IDF1, any size", "tracks"


def evaluate_building(
    folders: list[Path],
    output: Path,
    flags: SettingsFlags,
    store: str | None,
    as_json: bool,
    *,
    compare: bool,
    limit: int | None,
) -> None:
    from ..evals.building import experiment
    from ..workspace import Workspace

    with Bars() as bars:
        job = folders, output, flags.settings(), Workspace(store).cache, bars
        results = experiment.evaluate_building(*job, compare=compare, limit=limit)
    if as_json:
        print_json(results.figures())
        return
    means = {stage: results.mean(stage) for stage in results.stages}
    for video, found in (*results.videos.items(), ("mean", means)):
        rows = [(stage, *(f"{n:.3g}" for _, n in found[stage])) for stage in results.stages]
        print_table([video, *HEADING], rows)
        say()
    say(f"Wrote {output / 'results.json'}")
