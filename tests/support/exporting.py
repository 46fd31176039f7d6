"""Small sessions to export, on videos whose frames show their own numbers."""

import numpy as np

from impact_cycle import Session, Settings
from impact_cycle.memory.masks import Mask
from tests.support.scripted import write_json
from tests.support.videos import HEIGHT, WIDTH, make_video


def thing(id, label, frames, box=(100, 70, 140, 90), **more):
    return {"id": id, "label": label, "boxes": [{"frame": f, "box": box} | more for f in frames]}


def session_of(path, *things, frames=12, relations=(), check_tracks=False):
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        make_video(path, frames=frames)
    graph = write_json(path.with_suffix(".json"), {"entities": things, "relations": relations})
    settings = Settings(backend="none", method={"check_tracks": check_tracks})
    session = Session.create(path, graph=graph, settings=settings)
    session.run()
    return session


def accept(session, *abouts):
    for claim in session.graph().claims:
        if claim.about in abouts and not claim.sightings:
            session.apply({"op": "accept", "claim": claim.id})


def wedge(box, width=WIDTH, height=HEIGHT):
    """The lower left half of a box: it shows a mask that is turned or mirrored."""
    x1, y1, x2, y2 = box
    y, x = np.mgrid[:height, :width]
    return Mask.of((x >= x1) & (y < y2) & ((x - x1) * (y2 - y1 - 1) <= (y - y1) * (x2 - x1 - 1)))
