"""The benchmark `memory`, on the street. Its arguments: the two sizes in claims, and answers."""

import sys

from impact_cycle.backends.protocols import Models
from impact_cycle.evals.benchmarks import memory
from tests.support import scripted

BOXES = scripted.street(0)


def write_video(path, seconds):
    return scripted.write_video(path, [scripted.draw(BOXES)] * seconds, rate=1)


if __name__ == "__main__":
    model = scripted.ScriptedModel()
    model.unsure_of = {"car"}
    models = Models(model, scripted.ScriptedDetector())
    memory.main(write_video, BOXES, models, *map(int, sys.argv[1:]))
