"""Pictures of a yard with things that no model knows, and an embedder that goes by their colour."""

from itertools import count

import cv2
import numpy as np

from impact_cycle import Models, Settings, Workspace, edits
from impact_cycle.video.pictures import crop
from tests.support.scripted import write_json

COLOURS = {
    "forklift": (230, 200, 20),
    "pallet": (30, 60, 220),
    "cone": (220, 30, 30),
    "cat": (20, 200, 60),
}


class ColourEmbedder:
    name = "colours"

    def __init__(self):
        self.boxes = 0

    def embed(self, picture, boxes):
        self.boxes += len(boxes)
        known = np.array(list(COLOURS.values()))
        seen = [np.median(crop(picture, box).reshape(-1, 3), axis=0) for box in boxes]
        return [np.exp(-((known - colour) ** 2).sum(axis=1) / 5000) + 0.01 for colour in seen]


def box_of(place):
    return [40 * place + 4, 8, 40 * place + 36, 40]


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix.lower(), picture[..., ::-1])[1].tobytes())
    return path


def save_example(path, thing, shade=0):
    return save(path, np.full((24, 24, 3), np.add(COLOURS[thing], shade), np.uint8))


class Yard:
    def __init__(self, folder, embedder=True):
        self.folder, self.embedder, self._numbers = folder, ColourEmbedder(), count()
        self.models = Models(embedder=self.embedder if embedder else None)
        self.workspace = Workspace(models=self.models)

    def files(self, *things):
        """Each is `thing`, or `thing as label`. Their ids are e0, e1 and so on."""
        number = next(self._numbers)
        picture, entities = np.full((48, 40 * len(things), 3), 100 + number, np.uint8), []
        for place, thing in enumerate(things):
            x1, y1, x2, y2 = box = box_of(place)
            picture[y1:y2, x1:x2] = COLOURS[thing.partition(" as ")[0]]
            label = thing.rpartition(" as ")[2]
            entities.append(
                {"id": f"e{place}", "label": label, "boxes": [{"frame": 0, "box": box}]}
            )
        image = save(self.folder / "yard" / f"{number}.png", picture)
        return image, write_json(image.with_suffix(".json"), {"entities": entities})

    def add(self, *things, **settings):
        image, graph = self.files(*things)
        settings = Settings(**{"backend": "none", "method": {"check_tracks": False}} | settings)
        (session := self.workspace.create(image, graph=graph, settings=settings)).run()
        return session

    def wrong(self, session, entity="e0"):
        key = session.id, entity
        return self.workspace.teaching.learnt().opinions([key])[key].wrong


def label(session, entity="e0"):
    return session.memory.claim_of("label", entity)


def name(session, value, entity="e0", supervisor="ann"):
    edit = edits.Rewrite(claim=label(session, entity).id, value=value, new=True)
    session.apply(edit, supervisor=supervisor)
