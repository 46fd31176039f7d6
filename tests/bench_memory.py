"""Edits and answers on large memories: `python -m tests.bench_memory [SMALL LARGE]`.

Scripted models have verified every claim, so each has its evidence and its history.
"""

import os
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from statistics import median
from unittest.mock import patch

from impact_cycle import Session, Settings, edits
from impact_cycle.graph_flow import state
from impact_cycle.memory.questions import question_id, queue
from tests.support import scripted

EDITS, ANSWERS = 15, 200
WINDOWS, CLAIMS_A_PAIR = 10, 5
ONTOLOGY = {"labels": ["person", "bicycle", "motorcycle", "car"], "predicates": ["ride", "push"]}


def crowd(claims):
    """Pairs of a rider and a bicycle, spread over the windows. One in four has a car instead."""
    entities, relations = [], []
    for pair in range(claims // CLAIMS_A_PAIR):
        frame, boxes = pair % WINDOWS * 30 + 15, scripted.street(0)
        for key, label in ((f"p{pair}", "person"), (f"v{pair}", "bicycle" if pair % 4 else "car")):
            entities.append(
                {"id": key, "label": label, "boxes": [{"frame": frame, "box": boxes[label]}]}
            )
        ends = {"subject": f"p{pair}", "object": f"v{pair}", "start": frame, "end": frame}
        relations.append({"id": f"r{pair}", "predicate": "ride", **ends})
    return {"entities": entities, "relations": relations}


def verified(folder, claims):
    folder = Path(tempfile.mkdtemp(dir=folder))
    pictures = [scripted.draw(scripted.street(0))] * (WINDOWS * 30)
    ontology = scripted.write_json(folder / "ontology.json", ONTOLOGY)
    session = Session.create(
        scripted.write_video(folder / "street.mp4", pictures, rate=1),
        graph=scripted.write_json(folder / "graph.json", crowd(claims)),
        settings=Settings(ontology=str(ontology), method={"local_probes": claims}),
        store=folder,
    )
    session.run()
    return session


def timed(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def one_edit(session, pair):
    """Correct a label, which has its relation checked again."""
    probes = session.status().probes
    edit = edits.Rewrite(claim=session.memory.claim_of("label", f"v{pair}").id, value="motorcycle")
    return {
        "storing it": timed(lambda: session.record(edit)),
        "checking again": timed(session._runner.work),
        "the status": timed(session.status),
    }, session.status().probes - probes


def edit_cost(session):
    parts, probes = zip(*(one_edit(session, 4 * n + 1) for n in range(EDITS)), strict=True)
    whole = median(Counter(part).total() for part in parts)
    spent = ", ".join(f"{median(p[name] for p in parts) * 1000:.0f} {name}" for name in parts[0])
    opening = timed(lambda: Session(session.id, session.store).memory)
    print(f"{len(session.memory.claims):,} claims: {whole * 1000:.0f} ms an edit ({spent})")
    print(f"  {sum(probes) / EDITS:g} probes an edit; opening the session first: {opening:.1f} s")
    return whole, probes


def megabytes(store):
    with closing(sqlite3.connect(store.folder / "store.sqlite")) as database:
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return sum(path.stat().st_size for path in store.folder.rglob("*") if path.is_file()) / 1e6


def growth(session):
    """Half the answers are a correction or a no, which has the agents check again."""
    before = megabytes(session.store)
    for number in range(ANSWERS):
        claim = queue(session.memory)[0]
        value = "yes" if number % 2 else [*claim.candidates, "no"][0]
        # The worst place to begin is just before a snapshot.
        with patch.object(
            state, "WRITES_BETWEEN_SNAPSHOTS", state.WRITES_BETWEEN_SNAPSHOTS if number else 1
        ):
            session.answer(question_id(claim), value)
    return before, megabytes(session.store) - before


def main(small=5000, large=50_000):
    os.environ["LANGSMITH_TRACING"] = "false"
    os.environ.pop("IMPACT_CYCLE_CACHE", None)
    model = scripted.ScriptedModel()
    model.unsure_of = {"car"}
    scripted.install(model, scripted.ScriptedDetector())
    with tempfile.TemporaryDirectory() as folder:
        few, few_probes = edit_cost(session := verified(folder, small))
        before, grown = growth(session)
        many, many_probes = edit_cost(verified(folder, large))
    same = "the same" if few_probes == many_probes else "NOT the same"
    print(f"one edit: {same} probes (target: the same), and {many / few:.1f}x the time")
    print(
        f"{ANSWERS} answers: the store of {before:.1f} MB grew by {grown:.1f} (target: at most 10)"
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
