"""The benchmark `data_set`: 50 sessions and 5,000, of 20 tracks each.

They are copies of ten, of which people have decided three. Its arguments are the databases.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path
from random import Random

from impact_cycle import Session, Settings
from impact_cycle.evals.benchmarks import data_set
from impact_cycle.evals.benchmarks.measuring import Targets, scratch_folder
from impact_cycle.memory.ontology import Ontology
from tests.benchmarks.sessions import multiply
from tests.support import postgres
from tests.support.data_sets import write_streets
from tests.support.scripted import FRAMES, write_json

ORIGINALS, DECIDED, TRACKS, FEW, MANY = 10, 3, 20, 50, 5000
SETTINGS = Settings(backend="none", ontology="coco", method={"check_tracks": False})
NOISE = 1.25
"""Two runs on one store differ by about so much."""


def fill(store, folder, video, count):
    random, labels = Random(0), Ontology.built_in("coco").labels
    for number in range(ORIGINALS):
        entities = [
            {
                "id": f"e{at}",
                "label": labels[int(len(labels) * random.random() ** 3)],
                "score": random.uniform(0.3, 1),
                "boxes": [
                    {"frame": f, "box": [9 * at + f, 20, 9 * at + f + 30, 80]}
                    for f in range(FRAMES)
                ],
            }
            for at in range(TRACKS)
        ]
        graph = write_json(folder / "graph.json", {"entities": entities})
        session = Session.create(video, graph=graph, settings=SETTINGS, store=store)
        session.run()
        for claim in list(session.memory.claims.values()) if number < DECIDED else ():
            wrong = claim.type == "label" and random.random() < 0.2
            edit = {"op": "rewrite", "value": "truck"} if wrong else {"op": "accept"}
            session.record(edit | {"claim": claim.id})
        session.work()
        multiply(session.store, session.id, count // ORIGINALS)


def seconds_of(cluster):
    """Of the server's processes that live, as Linux counts them."""
    first, total = (cluster.folder / "data" / "postmaster.pid").read_text().split()[0], 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (process / "stat").read_text().rpartition(")")[2].split()[1] == first:
                total += int((process / "schedstat").read_text().split()[0])
    return total / 1e9


def compare(name, new_store, folder, video, targets, database_seconds=lambda: 0):
    figures = {}
    for count in (FEW, MANY):
        fill(store := new_store(count), folder, video, count)
        figures[count] = data_set.measure(store, database_seconds)
    print(f"{name}: seconds on the clock, and of processor time, at {FEW} and {MANY} sessions")
    for action in figures[FEW]:
        print(f"  {action:20}", *(f"{s:7.3f}" for own in figures.values() for s in own[action]))
    for action in ("the report", "the next page"):
        targets.at_most(f"{name}, {action}", figures[MANY][action].processor, 1, " s")
    few, many = (figures[count]["an answer"].processor for count in (FEW, MANY))
    targets.at_most(f"{name}, an answer against {FEW} sessions", many / few, NOISE, " times")


def main(*databases):
    targets = Targets()
    with scratch_folder() as folder:
        given = folder, *write_streets(folder, 1), targets
        if "sqlite" in databases:
            compare("SQLite", lambda count: os.fspath(folder / f"store-{count}"), *given)
        if "postgres" in databases and (why := postgres.missing()):
            print(f"PostgreSQL was not measured: {why}")
        elif "postgres" in databases:
            with postgres.running_postgres() as cluster:
                new_store = lambda count: cluster.new_database()  # noqa: E731
                compare("PostgreSQL", new_store, *given, lambda: seconds_of(cluster))
    targets.finish()


if __name__ == "__main__":
    main(*sys.argv[1:] or ("sqlite", "postgres"))
