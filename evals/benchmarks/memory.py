"""Edits and answers on memories of many claims.

The models have verified every claim, so each has its evidence and its history.
"""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from statistics import median

from ...backends.protocols import Models
from ...memory.geometry import Box
from ...memory.questions import question_id, queue
from ...memory.record import Json
from ...workspace import Session, Settings, edits
from .measuring import Targets, scratch_folder, store_megabytes, timed

EDITS = 15
WINDOWS, FRAMES_A_WINDOW, CLAIMS_A_PAIR = 10, 30, 5
ONTOLOGY = {"labels": ["person", "bicycle", "motorcycle", "car"], "predicates": ["ride", "push"]}


def crowd(claims: int, boxes: Mapping[str, Box]) -> Json:
    """Pairs of a rider and a bicycle, spread over the windows. One in four has a car instead."""
    entities, relations = [], []
    for pair in range(claims // CLAIMS_A_PAIR):
        frame = pair % WINDOWS * FRAMES_A_WINDOW + FRAMES_A_WINDOW // 2
        for key, label in ((f"p{pair}", "person"), (f"v{pair}", "bicycle" if pair % 4 else "car")):
            entities.append(
                {"id": key, "label": label, "boxes": [{"frame": frame, "box": boxes[label]}]}
            )
        ends = {"subject": f"p{pair}", "object": f"v{pair}", "start": frame, "end": frame}
        relations.append({"id": f"r{pair}", "predicate": "ride", **ends})
    return {"entities": entities, "relations": relations}


def verified(video: Path, graph: Json, claims: int, models: Models, store: Path) -> Session:
    graph_file, ontology = video.with_name("graph.json"), video.with_name("ontology.json")
    graph_file.write_text(json.dumps(graph))
    ontology.write_text(json.dumps(ONTOLOGY))
    # The crowd's boxes all lie on each other, so every two of them would be a doubt about ids.
    method = {"local_probes": claims, "check_tracks": False}
    settings = Settings.checked({"ontology": str(ontology), "method": method})
    session = Session.create(video, graph=graph_file, settings=settings, store=store, models=models)
    session.run()
    return session


def one_edit(session: Session, pair: int) -> dict[str, float]:
    """Correct a label, which has its relation checked again."""
    probes = session.status().probes
    edit = edits.Rewrite(claim=session.memory.claim_of("label", f"v{pair}").id, value="motorcycle")
    return {
        "storing": timed(lambda: session.record(edit)).wall,
        "checking": timed(session.resume).wall,
        "probes": session.status().probes - probes,
    }


def probes_an_edit(session: Session, store: Path) -> float:
    bicycles = range(1, len(session.memory.claims) // CLAIMS_A_PAIR, 4)
    runs = [one_edit(session, pair) for pair in bicycles[:EDITS]]
    storing, checking = (median(run[p] for run in runs) * 1000 for p in ("storing", "checking"))
    opening = timed(lambda: Session(session.id, store).memory).wall
    probes = sum(run["probes"] for run in runs) / len(runs)
    print(
        f"{len(session.memory.claims):,} claims: {storing:.0f} ms to store an edit, "
        f"{checking:.0f} ms and {probes:g} probes to check again, "
        f"{opening:.1f} s to open the session first"
    )
    return probes


def worst_growth(session: Session, store: Path, answers: int) -> float:
    """Half as many again are given, so that some stretch of `answers` holds a snapshot."""
    sizes = [store_megabytes(store)]
    for number in range(answers * 3 // 2):
        claim = queue(session.memory)[0]
        # A correction or a no has the agents check again.
        session.answer(question_id(claim), "yes" if number % 2 else [*claim.candidates, "no"][0])
        sizes.append(store_megabytes(store))
    return max(after - before for before, after in zip(sizes, sizes[answers:], strict=False))


def main(
    write_video: Callable[[Path, int], Path],
    boxes: Mapping[str, Box],
    models: Models,
    small: int = 5000,
    large: int = 50_000,
    answers: int = 200,
) -> None:
    """`write_video` gives that many seconds, of one frame each, with `boxes` standing still."""
    targets, probes = Targets(), {}
    with scratch_folder() as folder:
        video = write_video(folder / "still.mp4", WINDOWS * FRAMES_A_WINDOW)
        for claims in (small, large):
            store = folder / str(claims)
            session = verified(video, crowd(claims, boxes), claims, models, store)
            probes[claims] = probes_an_edit(session, store)
            if claims == small:
                grown = worst_growth(session, store, answers)
                targets.at_most(f"the store's growth by {answers} answers", grown, 10, " MB")
    targets.at_most("probes an edit, in the larger memory", probes[large] / probes[small], 1, "x")
    targets.finish()
