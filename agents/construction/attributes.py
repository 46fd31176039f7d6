"""The constructor's attributes: what the largest things of each frame look like."""

from collections.abc import Mapping

from ...backends.asker import Asker
from ...memory import lexicon
from ...memory.geometry import area
from ...memory.scene import Attribute, FrameBox
from ...memory.state import Memory
from ...video.pictures import View
from ..evidence.probes import attribute_probe, favourite

LIKELY_ATTRIBUTE = 0.4


def prominent(views: Mapping[str, FrameBox], each_frame: int) -> dict[str, FrameBox]:
    """The largest things of each frame. A speck's colour is a guess, and costs a call."""
    by_frame: dict[int, list[str]] = {}
    for key in sorted(views, key=lambda key: -area(views[key].box)):
        by_frame.setdefault(views[key].frame, []).append(key)
    return {key: views[key] for keys in by_frame.values() for key in keys[:each_frame]}


def undescribed(memory: Memory, entity: str, label: str) -> list[str]:
    """The attributes that such a thing has, and of which nothing is said yet."""
    said = {claim.name for claim in memory.claims_of("attr", entity)}
    return [
        name
        for name, values in memory.ontology.attributes.items()
        if values and name not in said and lexicon.attribute(name).applies_to(label)
    ]


def describe(
    memory: Memory, asker: Asker, views: Mapping[str, FrameBox], labels: Mapping[str, str]
) -> dict[str, list[Attribute]]:
    """`views` has the box by which each entity is judged."""
    listed = memory.ontology.attributes
    probes = {
        (key, name): attribute_probe(
            (View(seen.frame, (seen.box,)),), name, lexicon.spoken(labels[key]), listed[name]
        )
        for key, seen in views.items()
        for name in undescribed(memory, key, labels[key])
    }
    answers = asker.ask(list(probes.values()), "Describing objects")
    attributes: dict[str, list[Attribute]] = {}
    for (key, name), probe in probes.items():
        value, chance = favourite(answers[probe], {lexicon.plain(v): v for v in listed[name]})
        if chance >= LIKELY_ATTRIBUTE:
            attributes.setdefault(key, []).append(Attribute(name=name, value=value))
    return attributes
