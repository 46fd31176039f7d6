"""Twenty seconds in a park, at ten frames a second, as a perfect graph to ask about."""

from impact_cycle.memory.footage import Segment
from impact_cycle.memory.ontology import Ontology
from impact_cycle.memory.operations import Initialise
from impact_cycle.memory.scene import SceneGraph
from impact_cycle.memory.state import Memory
from tests.support.memories import OPEN, after

BALL = "ball/sports_ball"
THINGS = {
    "e1": ("adult", 0, 20, None),
    "e2": ("child", 0, 20, None),
    "e3": ("adult", 8, 20, None),
    "e4": (BALL, 0, 20, "red"),
    "e5": ("bicycle", 0, 20, "blue"),
    "e6": ("dog", 0, 12, "brown"),
    "e7": ("car", 0, 20, "white"),
    "e8": ("car", 0, 20, "red"),
    "e9": ("backpack", 0, 20, "black"),
    "e10": ("bench", 0, 20, "green"),
    "e11": ("cup", 8, 20, None),
}
RELATIONS = [
    ("e1", "hold", "e4", 1, 4),
    ("e2", "hold", "e4", 5, 7),
    ("e2", "throw", "e4", 7, 7.5),
    ("e6", "chase", "e4", 7.5, 8.3),
    ("e2", "hold", "e4", 8.5, 10),
    ("e2", "throw", "e4", 10, 10.5),
    ("e1", "hold", "e4", 12, 13),
    ("e2", "ride", "e5", 14, 18),
    ("e1", "wear", "e9", 0, 20),
    ("e3", "sit_on", "e10", 10, 20),
    ("e3", "hold", "e11", 11, 16),
    ("e6", "next_to", "e2", 0, 6),
    ("e5", "in_front_of", "e7", 0, 14),
    ("e1", "watch", "e2", 14, 19),
]


def _frames(start, end):
    return range(round(start * 10), round(end * 10))


def park(things=THINGS, relations=RELATIONS, scores=(), ontology="vidor"):
    entities = [
        {
            "id": id,
            "label": label,
            "score": dict(scores).get(id),
            "boxes": [{"frame": f, "box": [10, 10, 50, 90]} for f in _frames(start, end)],
            "attributes": [{"name": "color", "value": colour}] * bool(colour),
        }
        for id, (label, start, end, colour) in things.items()
    ]
    links = [
        {"id": f"r{n}", "subject": subject, "predicate": predicate, "object": other}
        | {"start": _frames(*span)[0], "end": _frames(*span)[-1]}
        for n, (subject, predicate, other, *span) in enumerate(relations, 1)
    ]
    footage = {
        "frames": 200,
        "clock": ((0, 0.0), (199, 19.9)),
        "samples": tuple(range(0, 200, 2)),
        "segments": (Segment(start=0, end=199, shot=0, dynamic=True),),
        "keyframes": (0, 50, 100, 150, 198),
    }
    words = Ontology.built_in(ontology).including(
        [label for label, *_ in things.values()], [relation[1] for relation in relations], []
    )
    opening = {"footage": OPEN.footage.model_copy(update=footage), "ontology": words}
    graph = SceneGraph.model_validate({"entities": entities, "relations": links})
    return after(
        Memory(),
        "memory_constructor",
        OPEN.model_copy(update=opening),
        Initialise(graph=graph, keyframes=footage["keyframes"]),
    )
