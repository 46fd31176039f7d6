"""`eval --vqa`."""

from pathlib import Path

from .settings_options import SettingsFlags
from .terminal import Bars, print_json, print_table, say


def evaluate_vqa(
    folders: list[Path],
    output: Path,
    flags: SettingsFlags,
    store: str | None,
    as_json: bool,
    ask: float | None,
    limit: int | None,
) -> None:
    from ..evals import vqa_report
    from ..evals.commands import ASK_SHARE
    from ..workspace import Workspace

    share = ASK_SHARE["constructor"] if ask is None else ask
    with Bars() as bars:
        job = folders, output, flags.settings(), Workspace(store).cache, bars
        results = vqa_report.evaluate_vqa(*job, ask_share=share, limit=limit)
    if as_json:
        print_json(results.to_json())
        return
    heading, *rows = results.table()
    print_table(heading, rows)
    say()
    asked = f"{results.asked} of {results.claims} claims"
    say(f"The oracle was asked about {asked}, and the labels decided {results.decided}.")
    say(f"Wrote {output / 'results.json'}")
