"""`python -m impact_cycle.evals.boxes`: fits and scores the checks of boxes. See docs/boxes.md."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from ...backends.cache import DiskCache
from ..cases import find_cases
from ..tracks.editing import paths_of
from ..tracks.fitting import as_toml
from .fitting import chance_for, fit, still_examples, video_examples
from .scoring import planted_and_gone, queue
from .stills import object_lab, ours, spoilt_stills
from .watched import Watched

app = typer.Typer(add_completion=False)
Cache = Annotated[
    Path, typer.Option(envvar="IMPACT_CYCLE_CACHE", help="Where detections are kept.")
]


def _watched(folders: Sequence[Path], cache: Path) -> Iterator[Watched]:
    replies = DiskCache(cache / "replies.sqlite")
    for case in find_cases(folders):
        with TemporaryDirectory() as scratch:
            yield Watched.of(case, Path(scratch), replies)


@app.command("fit")
def fit_weights(folders: list[Path], cache: Cache) -> None:
    """Print a weights.toml that is fitted to these videos and pictures."""
    examples = (
        example
        for case in _watched(folders, cache)
        for example in (still_examples if case.footage.frames == 1 else video_examples)(case)
    )
    typer.echo(as_toml(fit(examples)), nl=False)


@app.command()
def videos(
    folders: list[Path],
    cache: Cache,
    rounds: int = 1,
    seed: int = 1,
    detector: bool = True,
    leave_out: Annotated[bool, typer.Option(help="Score each with a fit to the others.")] = True,
) -> None:
    """Plant errors, and count those that are gone after three questions for each."""
    examples = (
        [e for case in _watched(folders, cache) for e in video_examples(case)] if leave_out else []
    )
    planted, mended, clean = Counter[str](), Counter[str](), Counter[str]()
    for case in _watched(folders, cache):
        weights = fit(e for e in examples if e.case != case.name) or None
        seen, rng = case if detector else case.without_detector(), chance_for(case, seed)
        truth = paths_of(case.truth)
        clean.update(
            questions=len(queue(seen, truth, (), weights)), boxes=sum(len(p.frames) for p in truth)
        )
        for _ in range(rounds):
            for error, is_gone in planted_and_gone(seen, rng, weights):
                planted[error.kind] += 1
                mended[error.kind] += is_gone
    for kind, count in sorted(planted.items()):
        typer.echo(f"{kind:12}{mended[kind]:4} of {count} gone")
    typer.echo(f"{'all':12}{mended.total():4} of {planted.total()} gone")
    typer.echo(f"clean: {clean['questions']} questions for {clean['boxes']} boxes")


@app.command()
def pictures(folders: list[Path], cache: Cache, seed: int = 1) -> None:
    """Average precision for sloppy and left-out boxes, beside ObjectLab's."""
    versions = [
        (case, spoilt)
        for case in _watched(folders, cache)
        for spoilt in spoilt_stills(case, chance_for(case, seed))
    ]
    for name, method in (("ours", ours), ("ObjectLab", object_lab)):
        typer.echo(f"{name:10}" + "".join(f"  {k} {v:.3f}" for k, v in method(versions).items()))


if __name__ == "__main__":
    app()
