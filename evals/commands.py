"""What `eval` and `calibrate` do."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar, get_args

from ..agents.method import Method
from ..formats.files import write_whole
from ..memory.errors import InputError
from ..workspace import Progress, Settings, Workspace, check_usable, in_force
from .calibration import calibrate, settings_file
from .cases import Size, find_cases
from .examples import from_answers
from .experiment import Experiment
from .report import report
from .results import Results
from .runs import Bench, Start

USUAL_STARTS: tuple[Start, ...] = ("constructor", "all")
ASK_SHARE = {"constructor": 0.2, "seeded": 0.15}

T = TypeVar("T")


def _one_of(value: str, choices: tuple[T, ...], flag: str) -> T:
    for choice in choices:
        if choice == value.strip().lower():
            return choice
    raise InputError(f"{flag} takes {', '.join(map(str, choices))}, not {value!r}")


def _starts(names: Sequence[str]) -> Sequence[Start]:
    return [_one_of(name, get_args(Start), "--start") for name in names] or USUAL_STARTS


def evaluate(
    folders: Sequence[Path],
    output: Path,
    settings: Settings,
    workspace: Workspace,
    progress: Progress,
    *,
    starts: Sequence[str] = (),
    objects: str = "large",
    ask_share: float | None = None,
    compare: bool = True,
    limit: int | None = None,
    seed: int = 0,
) -> Results:
    """Writes results.json and report.html into `output`. Run again, it goes on where it stopped."""
    chosen, settings = _starts(starts), in_force(settings)
    size: Size = _one_of(objects, get_args(Size), "--objects")
    cases = find_cases(folders, limit)
    check_usable(settings)
    experiment = Experiment(Bench(output, workspace.cache, progress), cases, settings, size, seed)
    findings = {}
    for start in chosen:
        share = ASK_SHARE.get(start, ASK_SHARE["seeded"]) if ask_share is None else ask_share
        if finding := experiment.finding(start, share, compare):
            findings[str(start)] = finding
    results = Results(
        folders=[str(folder) for folder in folders],
        objects=size,
        seed=seed,
        settings=settings.to_json(),
        starts=findings,
    )
    write_whole(output / "results.json", json.dumps(results.figures(), indent=1).encode())
    write_whole(output / "report.html", report(results).encode())
    return results


def fit(
    folders: Sequence[Path],
    output: Path,
    settings: Settings,
    workspace: Workspace,
    progress: Progress,
    *,
    starts: Sequence[str] = (),
    ask_share: float,
    limit: int | None = None,
) -> tuple[Method, int]:
    """Fit to labelled folders, or with none, to people's answers in the store. Writes `output`."""
    settings = in_force(settings)
    if folders:
        chosen, cases = _starts(starts), find_cases(folders, limit)
        check_usable(settings)
        bench = Bench(workspace.folder / "calibration", workspace.cache, progress)
        experiment = Experiment(bench, cases, settings)
        examples = [x for start in chosen for x in experiment.examples(start)]
    else:
        # Weights belong to a model, so another model's evidence would only mislead.
        same = [s for s in workspace.sessions() if _model(s.settings) == _model(settings)]
        examples = [example for session in same for example in from_answers(session.memory)]
    method = calibrate(examples, settings.method, ask_share)
    write_whole(output, settings_file(settings, method, len(examples)))
    return method, len(examples)


def _model(settings: Settings) -> object:
    choice = settings.choice_for("local_grounding")
    return choice and (choice.backend, choice.model)
