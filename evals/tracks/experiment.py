"""What `eval --tracks` does."""

import json
from collections.abc import Sequence
from pathlib import Path

from ...agents.evidence.boxes import ranking
from ...agents.evidence.tracks.weights import Weights, fitted, use_weights
from ...backends.cache import DiskCache, digest
from ...backends.local.detector import DEFAULT_DETECTOR
from ...formats import graph_file
from ...formats.files import write_whole
from ...memory.errors import InputError
from ...workspace import Progress, Settings, Workspace, check_usable
from ..cases import find_cases
from . import lessons, trials
from .metrics import trackeval_metrics
from .report import Results, report
from .supervising import Outcome, supervise

ROUNDS = 3


class TrialBench:
    """An evaluation's own store, which shares the reply cache of the user's."""

    def __init__(self, folder: Path, cache: Path) -> None:
        self._folder = folder
        self.workspace = Workspace(folder / "store", cache=cache)
        self._outcomes = DiskCache(folder / "outcomes.sqlite")

    def outcome(self, trial: trials.Trial, settings: Settings, weights: Weights) -> Outcome:
        media, content = trial.clip.case.media, graph_file.write(trial.graph)
        key = digest(str(media), trial.name, content.decode(), settings.to_json(), weights)
        if known := self._outcomes.read(key, Outcome.model_validate_json):
            return known
        write_whole(graph := self._folder / "graphs" / f"{key[:16]}.json", content)
        with use_weights(weights):
            session = self.workspace.create(media, graph=graph, settings=settings)
            session.run()
            outcome = supervise(session, trial)
        self._outcomes.put({key: outcome.model_dump_json().encode()})
        return outcome


def evaluate_tracks(
    folders: Sequence[Path],
    output: Path,
    settings: Settings,
    cache: Path,
    progress: Progress,
    *,
    hold_out: bool = False,
    compare: bool = True,
    limit: int | None = None,
    seed: int = 0,
) -> Results:
    """Writes results.json and report.html into `output`. Run again, it goes on where it stopped."""
    trackeval_metrics()
    every = map(trials.Clip, find_cases(folders, limit))
    clips = [clip for clip in every if any(len(path.frames) > 1 for path in clip.truth)]
    if len(clips) < (lessons.FOLDS if hold_out else 1):
        needed = (
            f"--hold-out needs {lessons.FOLDS} videos" if hold_out else "--tracks needs a video"
        )
        raise InputError(f"{needed} with true tracks, and these folders hold {len(clips)}")
    check_usable(settings)
    watched = settings.local_detector("local_grounding") == DEFAULT_DETECTOR
    replies = DiskCache(cache / "replies.sqlite") if watched else None
    shipped = {**fitted(), **ranking.fitted()}
    held_out = lessons.held_out(clips, replies, progress) if hold_out else {}
    bench = TrialBench(output, cache)

    def run(chosen: Sequence[trials.Trial], settings: Settings, task: str) -> list[Outcome]:
        found: list[Outcome] = []
        for trial in chosen:
            progress(task, len(found), len(chosen))
            found.append(bench.outcome(trial, settings, held_out.get(trial.clip, shipped)))
        return found

    planted = list(trials.planted(clips, ROUNDS, seed))
    given = [trial for clip in clips for trial in trials.given(clip)]
    verifiers = settings.method.verifiers
    results = Results(
        folders=[str(folder) for folder in folders],
        settings=settings.to_json(),
        seed=seed,
        held_out=hold_out,
        outcomes=run([*map(trials.clean, clips), *given, *planted], settings, "Checking tracks"),
        without={
            role: run(planted, _without(settings, role), f"Without {role}")
            for role in (verifiers if compare and len(verifiers) > 1 else ())
        },
    )
    write_whole(output / "results.json", json.dumps(results.figures(), indent=1).encode())
    write_whole(output / "report.html", report(results).encode())
    return results


def _without(settings: Settings, role: str) -> Settings:
    others = [other for other in settings.method.verifiers if other != role]
    method = settings.departures() | {"verifiers": others}
    return Settings.checked(settings.to_json() | {"method": method})
