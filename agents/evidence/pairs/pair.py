"""The measurements of a subject and an object that several cues share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .stage import Floats, Mask, Stage, Thing

TOUCHING = 0.25
"""A gap between two boxes, in sizes of the smaller, that loose boxes still explain."""


@dataclass(frozen=True)
class Pair:
    subject: Thing
    object: Thing

    @property
    def stage(self) -> Stage:
        return self.subject.stage

    @cached_property
    def reversed(self) -> "Pair":
        return Pair(self.object, self.subject)

    @cached_property
    def both(self) -> Mask:
        return self.subject.present & self.object.present

    @cached_property
    def never(self) -> Mask:
        return np.zeros_like(self.both)

    @cached_property
    def shared(self) -> Floats:
        """The width and the height that the boxes share. Below 0, how far they are apart."""
        ours, theirs = self.subject.sides, self.object.sides
        return np.asarray(np.minimum(ours[2:], theirs[2:]) - np.maximum(ours[:2], theirs[:2]))

    @cached_property
    def inside(self) -> Floats:
        """The share of the object's box that lies in the subject's."""
        return np.asarray(self.shared.clip(0).prod(axis=0) / self.object.size**2)

    @cached_property
    def abreast(self) -> Floats:
        """The share of the narrower box's width that lies within the other's."""
        return np.asarray(self.shared[0] / np.minimum(self.subject.width, self.object.width))

    @cached_property
    def apart(self) -> Floats:
        """Pixels between the boxes."""
        return np.asarray(np.hypot(*self.shared.clip(max=0)))

    @cached_property
    def gap(self) -> Floats:
        """The same in sizes of the smaller box."""
        return self.apart / np.minimum(self.subject.size, self.object.size)

    @cached_property
    def touching(self) -> Mask:
        return self.both & (self.gap <= TOUCHING)

    @cached_property
    def level(self) -> Floats:
        """Of the object's top: 0 at the subject's head, 1 at its feet."""
        return (self.object.top - self.subject.top) / self.subject.height
