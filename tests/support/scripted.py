"""A small world of coloured blocks, and scripted models that really look at its pixels.

`python -m tests.support.scripted ARGS` is the command line with these in place of the local models.
"""

import json
import os
import signal
import sys
import threading
from contextlib import ExitStack

import av
import numpy as np

from impact_cycle.backends.local.detector import DEFAULT_DETECTOR
from impact_cycle.backends.local.vision import DEFAULT_MODEL
from impact_cycle.backends.profiles import Profile, profile_of
from impact_cycle.backends.protocols import NONE_OF_THESE, Answer, Detection, Models, Reply, Usage
from impact_cycle.graph_flow.models import use_models
from impact_cycle.memory.geometry import padded
from impact_cycle.video.pictures import crop

DETR = profile_of(DEFAULT_DETECTOR)
WIDTH, HEIGHT, FRAMES = 320, 180, 50
COLOURS = {"person": (220, 30, 30), "bicycle": (30, 200, 30), "car": (30, 30, 220)}
TRUTHS = {"person": {"standing", "man"}, "bicycle": {"green", "bike"}, "car": {"blue"}}
TRUE_RELATIONS = {("person", "riding", "bicycle")}
_INSTALLED = ExitStack()


def street(frame):
    """A person rides a bicycle to the right, past a parked car."""
    x = 20 + 2 * frame
    return {
        "car": (230, 100, 310, 160),
        "bicycle": (x, 100, x + 60, 160),
        "person": (x + 10, 40, x + 50, 104),
    }


def draw(boxes, ground=120):
    # Texture that moves with each block gives optical flow something to follow.
    picture = np.full((HEIGHT, WIDTH, 3), ground, np.int16)
    for label, (x1, y1, x2, y2) in boxes.items():
        grain = (
            np.random.default_rng(0).integers(-25, 25, (HEIGHT, WIDTH, 1)).repeat(6, 0).repeat(6, 1)
        )
        picture[y1:y2, x1:x2] = COLOURS[label] + grain[: y2 - y1, : x2 - x1]
    return picture.clip(0, 255).astype(np.uint8)


def write_video(path, pictures, rate=25):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(
            "libx264", rate=rate, options={"crf": "12", "preset": "ultrafast"}
        )
        for number, picture in enumerate(pictures):
            if number == 0:
                stream.height, stream.width = picture.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())
    return path


def street_graph(**labels):
    """The truth as a graph file. `car="bus"` mislabels the car."""
    return {
        "entities": [
            {
                "id": thing,
                "label": labels.get(thing, thing),
                "boxes": [{"frame": f, "box": list(street(f)[thing])} for f in range(FRAMES)],
                "attributes": [{"name": "color", "value": "blue"}] if thing == "car" else [],
            }
            for thing in COLOURS
        ],
        "relations": [
            {
                "id": "r1",
                "subject": "person",
                "predicate": "ride",
                "object": "bicycle",
                "start": 0,
                "end": 49,
            },
            {
                "id": "r2",
                "subject": "bicycle",
                "predicate": "left_of",
                "object": "car",
                "start": 0,
                "end": 49,
            },
        ],
    }


def write_json(path, document):
    path.write_text(json.dumps(document), encoding="utf-8")
    return path


def thing_in(frame, box):
    colour = np.median(crop(frame, padded(box, -0.2)).reshape(-1, 3), axis=0)
    return next((label for label, c in COLOURS.items() if np.abs(colour - c).max() < 60), None)


class ScriptedDetector:
    name = "scripted detector"
    open_vocabulary = False
    profile = Profile(name=name)
    """No witness, so that the vision model sees every claim. DETR is the other choice."""

    def __init__(self):
        self.mistakes = {}
        self.phantoms = []

    def detect(self, picture, labels):
        found = list(self.phantoms)
        for label, colour in COLOURS.items():
            ys, xs = np.nonzero(np.abs(picture.astype(int) - colour).max(axis=2) < 50)
            if len(xs) > 100:
                box = xs.min(), ys.min(), xs.max() + 1, ys.max() + 1
                found.append(Detection(label=self.mistakes.get(label, label), score=0.95, box=box))
        return found, Usage(calls=1)


class GlancingDetector(ScriptedDetector):
    """Like DETR, it has a quick look. `spoil` may change what each of those finds."""

    profile = DETR

    def __init__(self):
        super().__init__()
        self.glances = self.full_looks = 0
        self.spoil = lambda number, found: found

    def detect(self, picture, labels):
        self.full_looks += 1
        return super().detect(picture, labels)

    def glance(self, picture, labels):
        found, usage = super().detect(picture, labels)
        self.glances += 1
        return self.spoil(self.glances - 1, found), usage


class ScriptedModel:
    """Right about all but the things in `unsure_of`, and believed as the default model is."""

    name = "scripted model"
    wording = ""
    profile = profile_of(DEFAULT_MODEL)

    def __init__(self):
        self.unsure_of = set()
        self.asked = []
        self.before_call = lambda probe: None

    def answer(self, probes, frames, alone=False):
        for probe in probes:
            answer = self.before_call(probe) or self.look(probe, frames)
            self.asked.append(probe)
            yield Reply({probe: answer}, Usage(calls=1))

    def look(self, probe, frames):
        if probe.kind == "text":
            return Answer(text="A person rides a bicycle past a car.")
        view = probe.views[0]
        things = [thing_in(frames(view.frame), box) for box in view.subjects]
        if self.unsure_of & set(things) or (self.unsure_of and not things):
            return Answer()
        if not things:
            true = [o for o in probe.options if o.split()[-1] in COLOURS]
        elif len(things) == 2:
            true = [o for o in probe.options if (things[0], o, things[1]) in TRUE_RELATIONS]
        else:
            words = {things[0], *TRUTHS.get(things[0], ())}
            true = [
                o
                for o in probe.options
                if words & {o.removeprefix("a "), *probe.synonyms.get(o, ())}
            ]
        return sure_of(true, probe)


def sure_of(true, probe):
    if probe.kind == "each":
        return Answer(scores={o: 0.98 if o in true else 0.02 for o in probe.options})
    best, rest = (true or [NONE_OF_THESE])[0], 0.01 / len(probe.options)
    return Answer(scores={o: 0.99 + rest if o == best else rest for o in probe.options})


class World(Models):
    """Scripted models, which a test may change or replace while they are in use."""

    def __init__(self):
        super().__init__(ScriptedModel(), ScriptedDetector())

    @property
    def model(self):
        return self.vision

    @model.setter
    def model(self, model):
        self.vision = model


def install(model, detector):
    """Put scripted models in place of the local ones, for the rest of this process."""
    _INSTALLED.enter_context(use_models(Models(model, detector)))


def main():
    """SCRIPTED holds JSON: what the model is `unsure_of`, and the call to `die_at`."""
    from impact_cycle import cli

    setup = json.loads(os.environ.get("SCRIPTED", "{}"))
    model, lock, calls = ScriptedModel(), threading.Lock(), []
    model.unsure_of = set(setup.get("unsure_of", ()))

    def count(probe):
        with lock:
            calls.append(probe)
            if len(calls) == setup.get("die_at"):
                os.kill(os.getpid(), signal.SIGKILL)

    model.before_call = count
    install(model, ScriptedDetector())
    sys.exit(cli.main())


if __name__ == "__main__":
    main()
