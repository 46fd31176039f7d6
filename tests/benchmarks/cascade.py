"""A simulation: what a cascade mends, and for how many tokens, against its provider alone.

    python -m tests.benchmarks.cascade FOLDER [LIMIT]

FOLDER holds labelled pictures. A fifth of their labels are swapped. The local models are real. The
provider is on the loopback, reads the true labels, and gives a wrong answer one time in ten.
"""

import json
import math
import os
import random
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from impact_cycle import Settings, Workspace
from impact_cycle.backends.hosted.prices import LETTERS_A_TOKEN
from impact_cycle.backends.hosted.request import surroundings
from impact_cycle.evals.benchmarks.measuring import Targets, scratch_folder
from impact_cycle.evals.cases import find_cases
from impact_cycle.evals.seeding import seed_errors
from impact_cycle.formats import graph_file
from impact_cycle.formats.ontology_file import load_ontology
from impact_cycle.memory import lexicon
from tests.support.loopback import options_of, running_provider

RIGHT = 0.9
TOKENS_AN_ANSWER = 20
ONTOLOGY = load_ontology("coco")


def tokens_of(call):
    """As OpenAI counts: 1.2 for each patch of 32 pixels."""
    patches = sum(math.ceil(p.shape[0] / 32) * math.ceil(p.shape[1] / 32) for p in call.pictures)
    letters = len(call.instructions) + sum(map(len, call.texts))
    return 1.2 * patches + letters / LETTERS_A_TOKEN + TOKENS_AN_ANSWER * len(call.items)


def mark_in(call, item):
    (place, *_) = item["look"]
    marks = json.loads(call.texts[place["picture"] - 1]).get("marks", {})
    return next((marks[str(number)] for number in place.get("marks", ())), None)


def places_of(box, size):
    """Where a mark can stand: on the whole picture, or on the crop around it."""
    for x1, y1, x2, y2 in ((0, 0, *size), surroundings([box], size)):
        yield (np.subtract(box, (x1, y1) * 2) / ((x2 - x1, y2 - y1) * 2)) * 1000


def mostly_truthful(name, truth):
    size = truth.video.width, truth.video.height
    places = [(place, e) for e in truth.entities for place in places_of(e.boxes[0].box, size)]

    def answer(call, item):
        options, question, mark = options_of(call, item), item["question"], mark_in(call, item)
        shown = (
            [min(places, key=lambda p: np.abs(p[0] - mark).sum())[1]] if mark else truth.entities
        )
        # The same question about the same thing gets the same answer, however it is sent.
        dice = random.Random(f"{name} {[e.id for e in shown]} {question}")
        errs = dice.random() > RIGHT
        if options == ["yes", "no"]:
            named = (lexicon.with_article(lexicon.spoken(e.label)) for e in shown)
            holds = any(f" {thing}?" in question or f" {thing} in" in question for thing in named)
            return "yes" if holds != errs else "no", RIGHT
        label = shown[0].label
        if errs:
            label = dice.choice([k for k in ONTOLOGY.group_of(label) if k != label] or ["bench"])
        word = lexicon.senses(label)[0]
        return word if word in options else "none of these", RIGHT

    return answer


def tally(workspace, provider, plans, **settings):
    counts, sent = Counter(), len(provider.calls)
    for case, path, given in plans:
        provider.answer = mostly_truthful(case.media.name, case.truth)
        chosen = Settings(ontology="coco", method={"check_tracks": False}, **settings)
        session = workspace.create(case.media, graph=path, settings=chosen)
        counts["questions"] += session.run().questions
        now = {entity.id: entity.label for entity in session.graph().entities}
        for true, seeded in zip(case.truth.entities, given.entities, strict=True):
            was_right, is_right = seeded.label == true.label, now.get(true.id) == true.label
            counts["right labels" if was_right else "wrong labels"] += 1
            counts["mended"] += is_right and not was_right
            counts["damaged"] += was_right and not is_right
    counts["tokens"] = round(sum(map(tokens_of, provider.calls[sent:])))
    return counts


def main(data, limit):
    cases = [c for c in (c.of_size("large") for c in find_cases([data], limit)) if c.truth.entities]
    cache = Workspace().cache
    with scratch_folder() as folder, running_provider() as provider:
        os.environ["OPENAI_API_KEY"] = "none"
        plans = []
        for case, seeded in zip(cases, seed_errors(cases, ONTOLOGY, ["labels"], 0), strict=True):
            given, path = seeded.graph(case.truth), folder / f"{case.media.stem}.json"
            path.write_bytes(graph_file.write(given))
            plans.append((case, path, given))
        hosted = {"backend": "openai", "model": "simulated", "base_url": provider.urls["openai"]}
        workspace = Workspace(folder / "store", cache=cache)
        found = {}
        for name, settings in {"local": {}, "cascade": {"cascade": hosted}}.items():
            found[name] = tally(workspace, provider, plans, **settings)
            print(name, dict(found[name]), flush=True)
        # With a cache of its own, so that it pays for what the cascade has asked too.
        alone = tally(Workspace(folder / "alone", cache=folder), provider, plans, **hosted)
        print("provider alone", dict(alone))
    cascade, targets = found["cascade"], Targets()
    targets.at_least("mended", 100 * cascade["mended"] / alone["mended"], 95, "% of the provider's")
    targets.at_most("tokens", 100 * cascade["tokens"] / alone["tokens"], 25, "% of the provider's")
    targets.finish()


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else None)
