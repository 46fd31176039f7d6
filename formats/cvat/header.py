"""The `meta` of a CVAT file: its task, and the labels and attributes that this has."""

from collections.abc import Collection
from xml.etree.ElementTree import Element, SubElement

from ...memory.scene import Entity
from ..exchange import Outgoing


def name_what_the_task_lacks(root: Element, entities: Collection[Entity], job: Outgoing) -> None:
    """CVAT does not read the header of an upload."""
    labels = root.find("meta//labels")
    if labels is None or (job.original and not len(labels)):
        return
    declared = {entity.label: _named(labels, entity.label) for entity in entities}
    job.omit(
        "labels that the task needs first, or CVAT refuses the whole file",
        (name for name, label in declared.items() if label is None),
    )
    job.omit(
        "attributes that the task needs first, or CVAT drops them",
        (
            f"{attribute.name} of {entity.label}"
            for entity in entities
            for attribute in entity.attributes
            if (label := declared[entity.label]) is None
            or attribute.name not in "".join(label.itertext())
        ),
    )


def _add(parent: Element, tag: str, **children: object) -> Element:
    element = SubElement(parent, tag)
    for name, text in children.items():
        SubElement(element, name).text = str(text)
    return element


def blank(job: Outgoing) -> Element:
    root, footage = Element("annotations"), job.footage
    SubElement(root, "version").text = "1.1"
    task = _add(
        SubElement(root, "meta"),
        "task",
        name=job.video.stem,
        size=footage.frames,
        mode="interpolation",
        start_frame=0,
        stop_frame=footage.frames - 1,
        frame_filter="",
        labels="",
        source=job.video.name,
    )
    _add(task, "original_size", width=footage.width, height=footage.height)
    return root


def declare(root: Element, entity: Entity) -> None:
    """List the label and its attributes in the header, from which a task can be set up."""
    if (labels := root.find("meta//labels")) is None:
        return
    label = _named(labels, entity.label)
    if label is None:
        label = _add(labels, "label", name=entity.label, type="any", attributes="")
    attributes = label.find("attributes")
    # The oldest files declare an attribute in one line of text.
    if attributes is None or any(len(declared) == 0 for declared in attributes):
        return
    for attribute in entity.attributes:
        declared = _named(attributes, attribute.name)
        if declared is None:
            kind = {"mutable": False, "input_type": "select", "default_value": attribute.value}
            declared = _add(attributes, "attribute", name=attribute.name, **kind, values="")
        values = declared.find("values")
        if values is not None and declared.findtext("input_type") in ("select", "radio"):
            values.text = "\n".join(
                dict.fromkeys([*(values.text or "").splitlines(), attribute.value])
            )


def _named(parent: Element, name: str) -> Element | None:
    return next((child for child in parent if (child.findtext("name") or "").strip() == name), None)
