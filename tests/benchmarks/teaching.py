"""The benchmark `teaching`: 50 sessions and 5,000, of 20 embedded tracks each.

They are copies of ten. The argument is `sqlite` or `postgres`.
"""

import os
import sys
from contextlib import nullcontext
from random import Random

import numpy as np

from impact_cycle import Models, Settings, Workspace
from impact_cycle.evals.benchmarks import teaching
from impact_cycle.evals.benchmarks.measuring import Targets, scratch_folder
from impact_cycle.memory.ontology import Ontology
from tests.benchmarks.sessions import multiply
from tests.support import postgres
from tests.support.data_sets import write_streets
from tests.support.scripted import write_json

ORIGINALS, TRACKS, FEW, MANY = 10, 20, 50, 5000
LABELS = Ontology.built_in("coco").labels
SETTINGS = Settings(backend="none", ontology="coco", method={"check_tracks": False})
NOISE = 1.25
"""Two runs on one store differ by about so much."""


class Noise:
    name, random = "noise", np.random.default_rng(0)

    def embed(self, picture, boxes):
        return self.random.random((len(boxes), teaching.DIMENSIONS))


def measure(store, folder, video, count):
    random, workspace = Random(0), Workspace(store, models=Models(embedder=Noise()))
    for number in range(ORIGINALS):
        boxes = ([9 * at, number, 9 * at + 30, 80] for at in range(TRACKS))
        entities = [
            {"id": f"e{at}", "label": random.choice(LABELS), "boxes": [{"frame": 0, "box": box}]}
            for at, box in enumerate(boxes)
        ]
        graph = write_json(folder / "graph.json", {"entities": entities})
        workspace.create(video, graph=graph, settings=SETTINGS).run()
    for session in workspace.sessions():
        multiply(session.store, session.id, count // ORIGINALS)
    return teaching.measure(Workspace(store, models=Models(embedder=Noise())))


def main(database="sqlite"):
    server = postgres.running_postgres() if database == "postgres" else nullcontext()
    with scratch_folder() as folder, server as cluster:
        (video,) = write_streets(folder, 1)
        few, many = (
            measure(
                cluster.new_database() if cluster else os.fspath(folder / f"{n}"), folder, video, n
            )
            for n in (FEW, MANY)
        )
    print(f"seconds of processor time at {FEW} and at {MANY} sessions")
    for action in few:
        print(f"  {action:44} {few[action]:7.3f} {many[action]:7.3f}")
    seconds = teaching.learning_from(MANY * TRACKS, LABELS)
    print(f"learning from {MANY * TRACKS:,} tracks that all differ: {seconds:.2f} s")
    targets, both = Targets(), ("an answer", "the next questions")
    targets.at_most("an answer", many["an answer"] / few["an answer"], NOISE, " times")
    ratio = sum(map(many.get, both)) / sum(map(few.get, both))
    targets.at_most("an answer and the next questions", ratio, NOISE, " times")
    targets.finish()


if __name__ == "__main__":
    main(*sys.argv[1:])
