"""`eval --follow`."""

from pathlib import Path

from .settings_options import SettingsFlags
from .terminal import Bars, print_json, print_table, say


def evaluate_following(
    folders: list[Path],
    output: Path,
    flags: SettingsFlags,
    store: str | None,
    as_json: bool,
    limit: int | None,
) -> None:
    from ..evals import following
    from ..workspace import Workspace

    with Bars() as bars:
        job = folders, output, flags.settings(), Workspace(store).cache, bars, limit
        results = following.evaluate_following(*job)
    if as_json:
        print_json(results)
        return
    stages = results["stages"]
    print_table(
        ["video", "object", "frames", *(f"right: {stage}" for stage in stages)],
        [
            (
                found["video"],
                f"{found['label']} {found['entity']}",
                found["one_box"]["frames"],
                *(found[stage]["right"] for stage in stages),
            )
            for found in results["objects"]
        ],
    )
    say()
    rows = [(name, *(stage[name] for stage in stages.values())) for name in stages["one_box"]]
    print_table(["all objects", *stages], rows)
    say(f"Wrote {output / 'results.json'}")
