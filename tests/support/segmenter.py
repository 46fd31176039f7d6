"""A scripted segmenter for the world of coloured blocks. It really looks at the pixels."""

import numpy as np

from impact_cycle.memory.geometry import iou
from impact_cycle.memory.masks import Mask
from tests.support.scripted import COLOURS


def painted(picture, colour):
    return np.abs(picture.astype(np.int16) - colour).max(axis=2) < 60


class ScriptedSegmenter:
    name = "scripted segmenter"

    def __init__(self):
        self.looks = 0
        self.meanwhile = lambda: None
        """Called before each look."""

    def look(self, picture, colours):
        self.looks += 1
        self.meanwhile()
        bitmap = np.any([painted(picture, colour) for colour in colours], axis=0)
        return Mask.of(bitmap) if bitmap.sum() > 20 else None

    def outline(self, picture, pointing):
        blocks = {colour: painted(picture, colour) for colour in COLOURS.values()}

        def under(points):
            return {c for c, block in blocks.items() for x, y in points if block[int(y), int(x)]}

        colours = under(pointing.inside)
        if pointing.mask:
            colours |= colours_of(picture, pointing.mask)
        elif pointing.box:
            fits = {c: iou(Mask.of(block).bounds, pointing.box) for c, block in blocks.items()}
            colours |= {c for c, fit in fits.items() if 0 < fit == max(fits.values())}
        return self.look(picture, colours - under(pointing.outside))

    def follower(self, examples):
        self.examples = [mask.bounds for _, mask in examples]
        return Follower(self, colours_of(*examples[-1]))


def colours_of(picture, mask):
    return {c for c in COLOURS.values() if (painted(picture, c) & mask.bitmap()).sum() > 20}


class Follower:
    def __init__(self, segmenter, colours):
        self.segmenter, self.colours = segmenter, colours

    def find(self, picture, remember=True):
        return self.segmenter.look(picture, self.colours)
