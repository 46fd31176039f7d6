"""python -m impact_cycle.evals.teaching swaps|naming|fit DIR..."""

import argparse
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from ...formats.ontology_file import closest_built_in
from ...memory.ontology import Ontology
from ...workspace import Workspace
from ..cases import find_cases
from . import fitting, naming, swaps
from .data_set import by_class, fill, true_labels

FEWEST_CASES, EXAMPLES = 4, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["swaps", "naming", "fit"])
    parser.add_argument("folders", type=Path, nargs="+", help="Media with ground truth.")
    parser.add_argument("--objects", choices=["all", "large"], default="all")
    parser.add_argument("--embedder")
    parser.add_argument("--draws", type=int, default=5, help="Of the examples, for naming.")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    cases = [case.of_size(given.objects) for case in find_cases(given.folders)]
    truth, random = true_labels(cases), Random(given.seed)
    classes = by_class(truth, FEWEST_CASES)
    if len(classes) < 2:
        parser.error(
            f"it needs two classes that are each seen in {FEWEST_CASES} pictures or videos"
        )
    ontology = Ontology.built_in(closest_built_in(truth.values()))
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        filling = partial(fill, folder, cases, cache=Workspace().cache, progress=lambda *_: None)
        if given.task == "swaps":
            common = {track: label for track, label in truth.items() if label in classes}
            figures = swaps.measure(filling, common, ontology, random, given.embedder)
        elif given.task == "naming":
            draws = [naming.draw_examples(classes, EXAMPLES, random) for _ in range(given.draws)]
            job = filling, truth, classes, draws, folder / "examples"
            figures = naming.measure(*job, given.embedder)
        else:
            (filled := filling(truth)).workspace.teach(embedder=given.embedder)
            found = filled.workspace.teaching.learnt(fresh=True).vectors(map(filled.key, truth))
            vectors = {track: found[filled.key(track)] for track in truth}
            figures = fitting.fit(truth, vectors, ontology, random)
    for name, figure in figures.items():
        print(f"{name}: {round(figure, 3)}")


if __name__ == "__main__":
    main()
