"""`eval` and `calibrate`."""

from pathlib import Path
from typing import Annotated

import typer

from .app import JsonOption, StoreOption, app
from .eval_building import evaluate_building
from .eval_following import evaluate_following
from .eval_relations import evaluate_relations
from .eval_vqa import evaluate_vqa
from .settings_options import SettingsFlags, with_settings
from .terminal import Bars, print_json, print_table, say

StartOption = Annotated[
    list[str] | None,
    typer.Option(
        "--start",
        metavar="GRAPH",
        help="constructor, or the truth with seeded errors: labels, relations, both, all, "
        "phantoms or boxless. Repeatable. Default: constructor and all.",
    ),
]
LimitOption = Annotated[
    int | None, typer.Option(min=1, help="Only the first cases of each folder.")
]
STOPPED = "Stopped. The same command goes on from here."


@app.command("eval")
@with_settings
def evaluate(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Media with ground truth.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A folder for the results.")
    ] = Path("evaluation"),
    start: StartOption = None,
    objects: Annotated[
        str, typer.Option(help="large (1,500 px² or more), small or all.")
    ] = "large",
    ask: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            help="The share of claims that a supervisor is asked. "
            "Default: 0.2 of the constructor's, else 0.15.",
        ),
    ] = None,
    compare: Annotated[
        bool, typer.Option(help="Also run what it is compared with, such as the paper preset.")
    ] = True,
    tracks: Annotated[
        bool, typer.Option("--tracks", help="Measure the checks of ids and boxes along tracks.")
    ] = False,
    hold_out: Annotated[
        bool,
        typer.Option("--hold-out", help="With --tracks: fit the check of ids without each video."),
    ] = False,
    build: Annotated[
        bool, typer.Option("--build", help="Measure the tracks that are built from raw video.")
    ] = False,
    follow: Annotated[
        bool, typer.Option("--follow", help="Measure how well an object's first box is followed.")
    ] = False,
    relations: Annotated[
        str | None,
        typer.Option(
            metavar="TRIAL",
            help="Measure relations: found in `raw` video, found with `extend`, or `spans` mended.",
        ),
    ] = None,
    vqa: Annotated[
        bool, typer.Option("--vqa", help="Measure the answers to questions, with five graphs.")
    ] = False,
    limit: LimitOption = None,
    seed: Annotated[int, typer.Option(help="For the seeded errors and the supervisors.")] = 0,
    *,
    flags: SettingsFlags,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure verification against people's labels, as JSON and as an HTML report."""
    kinds = {"--tracks": tracks, "--build": build, "--follow": follow, "--vqa": vqa}
    _refuse_mixtures({**kinds, "--relations": relations is not None}, start, ask, hold_out)
    job = folders, output, flags, store, as_json
    if tracks:
        _evaluate_tracks(*job, hold_out, compare, limit, seed)
    elif build:
        evaluate_building(*job, compare=compare, limit=limit)
    elif follow:
        evaluate_following(*job, limit)
    elif vqa:
        evaluate_vqa(*job, ask, limit)
    elif relations is not None:
        evaluate_relations(*job, trial=relations, limit=limit, seed=seed)
    else:
        _evaluate_claims(*job, start or [], objects, ask, compare, limit, seed)


def _refuse_mixtures(
    kinds: dict[str, bool], start: list[str] | None, ask: float | None, hold_out: bool
) -> None:
    chosen = [flag for flag, given in kinds.items() if given]
    if len(chosen) > 1:
        raise typer.BadParameter(f"{' and '.join(chosen)} are separate evaluations: choose one")
    if hold_out and chosen != ["--tracks"]:
        raise typer.BadParameter("--hold-out needs --tracks")
    if chosen and start:
        raise typer.BadParameter(f"--start does not go with {chosen[0]}")
    if chosen not in ([], ["--vqa"]) and ask is not None:
        raise typer.BadParameter(f"--ask does not go with {chosen[0]}")


def _evaluate_claims(
    folders: list[Path],
    output: Path,
    flags: SettingsFlags,
    store: str | None,
    as_json: bool,
    starts: list[str],
    objects: str,
    ask: float | None,
    compare: bool,
    limit: int | None,
    seed: int,
) -> None:
    from ..evals import commands
    from ..evals.report import metric_names
    from ..workspace import Workspace

    with Bars() as bars:
        bars.on_interrupt = STOPPED
        results = commands.evaluate(
            folders,
            output,
            flags.settings(),
            Workspace(store),
            bars,
            starts=starts,
            objects=objects,
            ask_share=ask,
            compare=compare,
            limit=limit,
            seed=seed,
        )
    if as_json:
        print_json(results.figures())
        return
    for name, found in results.starts.items():
        print_table(
            [f"start: {name}", *found.stages],
            [
                (metric, *(stage.get(metric) for stage in found.stages.values()))
                for metric in metric_names(found.stages)
            ],
        )
        say()
    say(f"Wrote {output / 'results.json'} and {output / 'report.html'}")


def _evaluate_tracks(
    folders: list[Path],
    output: Path,
    flags: SettingsFlags,
    store: str | None,
    as_json: bool,
    hold_out: bool,
    compare: bool,
    limit: int | None,
    seed: int,
) -> None:
    from ..evals.tracks.experiment import evaluate_tracks
    from ..workspace import Workspace

    with Bars() as bars:
        bars.on_interrupt = STOPPED
        job = folders, output, flags.settings(), Workspace(store).cache, bars
        results = evaluate_tracks(*job, hold_out=hold_out, compare=compare, limit=limit, seed=seed)
    if as_json:
        print_json(results.figures())
        return
    for heading, *rows in results.tables():
        print_table(heading, rows)
        say()
    say(f"Wrote {output / 'results.json'} and {output / 'report.html'}")


@app.command()
@with_settings
def calibrate(
    folders: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[DIR...]", help="Media with ground truth. Default: the store's answers."
        ),
    ] = None,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The settings file to write.")
    ] = Path("calibrated.toml"),
    start: StartOption = None,
    ask: Annotated[
        float, typer.Option(min=0, max=1, help="The share of claims to ask a person.")
    ] = 0.2,
    limit: LimitOption = None,
    *,
    flags: SettingsFlags,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit the weights and thresholds to a backend, and write them as a settings file."""
    from ..evals import commands
    from ..workspace import Workspace

    with Bars() as bars:
        bars.on_interrupt = STOPPED
        method, claims = commands.fit(
            folders or (),
            output,
            flags.settings(),
            Workspace(store),
            bars,
            starts=start or (),
            ask_share=ask,
            limit=limit,
        )
    if as_json:
        print_json({"file": str(output), "claims": claims, "method": method.to_json()})
    else:
        say(f"Fitted to {claims} claims. Use it with: impact-cycle run VIDEO --config {output}")
