"""A street that is busy for as long as one likes, and scripted models for it.

Every five seconds a rider and a car turn up, in colours of their own, and creep on for ten, while
one person stands by from start to end. A thing's label follows from its shape. The picture is
small and has one frame a second, since decoding and tracking would otherwise hide all else.
"""

import colorsys
from random import Random

import cv2
import numpy as np

from impact_cycle.backends.protocols import Answer, Detection, Usage
from tests.support import scripted

WIDTH, HEIGHT, RATE = 192, 108, 1
GROUND = 128
SECONDS_APART, PLACES = 5, 5
BYSTANDER = (150, 8, 162, 36)


def _paint(picture, box, seed):
    random, (x1, y1, x2, y2) = Random(seed), box
    for top, bottom in ((y1, (y1 + y2) // 2), ((y1 + y2) // 2, y2)):
        hue, vividness = (random.randrange(8) + 0.5) / 8, random.choice((0.62, 0.88))
        colour = colorsys.hsv_to_rgb(hue, vividness, random.choice((160, 224)))
        picture[top:bottom, x1:x2] = colour


def picture(frame):
    pixels = np.full((HEIGHT, WIDTH, 3), GROUND, np.uint8)
    _paint(pixels, BYSTANDER, "bystander")
    seconds = frame / RATE
    for number in range(int(seconds // SECONDS_APART) - 1, int(seconds // SECONDS_APART) + 1):
        x = number % PLACES * 38 + round(seconds - number * SECONDS_APART) // 2
        _paint(pixels, (x + 8, 42, x + 20, 68), f"person {number}")
        _paint(pixels, (x, 72, x + 30, 84), f"bicycle {number}")
        _paint(pixels, (x + 4, 88, x + 24, 106), f"car {number}")
    return pixels


def write_parade(path, seconds):
    return scripted.write_video(path, map(picture, range(round(seconds * RATE))), RATE)


def label_of(box):
    shape = (box[2] - box[0]) / (box[3] - box[1])
    return "person" if shape < 0.8 else "car" if shape < 1.5 else "bicycle"


class ParadeDetector(scripted.ScriptedDetector):
    def detect(self, picture, labels):
        vivid = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV)[..., 1] > 90
        found = []
        for x, y, width, height, area in cv2.connectedComponentsWithStats(vivid.view(np.uint8))[2][
            1:
        ]:
            if area > 100:
                # A rider is drawn apart from the bicycle, and its box reaches down to it.
                box = x, y, x + width, y + height + 8 * (height > 1.5 * width)
                found.append(Detection(label=label_of(box), score=0.95, box=box))
        return found, Usage(calls=1)


class ParadeModel(scripted.ScriptedModel):
    """Unsure of one box in ten, so that there are second rounds and questions."""

    def answer(self, probes, frames, alone=False):
        self.asked.clear()
        return super().answer(probes, frames, alone)

    def look(self, probe, frames):
        boxes = probe.views[0].subjects
        if probe.kind == "text":
            return Answer(text="People ride past cars.")
        if Random(str(boxes)).random() < 0.1:
            return Answer()
        things = [label_of(box) for box in boxes]
        if len(things) == 2:
            true = [
                o for o in probe.options if (things[0], o, things[1]) in scripted.TRUE_RELATIONS
            ]
        elif things:
            words = {things[0], *scripted.TRUTHS[things[0]]}
            true = [o for o in probe.options if o.removeprefix("a ") in words]
        else:
            true = probe.options
        return scripted.sure_of(true, probe)
