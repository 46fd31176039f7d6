"""`eval --relations`."""

from pathlib import Path

from .settings_options import SettingsFlags
from .terminal import Bars, print_json, print_table, say


def evaluate_relations(
    folders: list[Path],
    output: Path,
    flags: SettingsFlags,
    store: str | None,
    as_json: bool,
    *,
    trial: str,
    limit: int | None,
    seed: int,
) -> None:
    from ..evals.relations import experiment
    from ..workspace import Workspace

    with Bars() as bars:
        job = folders, output, flags.settings(), Workspace(store).cache, bars
        results = experiment.evaluate_relations(*job, trial=trial, limit=limit, seed=seed)
    if as_json:
        print_json(results)
        return
    rows = results["videos"] | {"all": results["all"]}
    print_table(
        ["video", *results["all"]],
        [(name, *(counts[key] for key in results["all"])) for name, counts in rows.items()],
    )
    say()
    for name, value in results["figures"].items():
        say(f"{name}: {value}")
    say(f"Wrote {output / 'results.json'}")
