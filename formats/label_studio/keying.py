"""The keys of a changed track: the old ones, and new ones on and beside each change."""

from bisect import bisect_left
from itertools import pairwise

from ...memory.footage import Footage
from ...memory.geometry import Box, size
from ...memory.record import Json
from ...memory.scene import Entity
from ..exchange import Outgoing
from ..lineage import Traced
from .reader import Result
from .sequences import SIDES, Key, Player

UNNOTICED = 0.05
"""Pixels."""


def percentages(box: Box, footage: Footage) -> Json:
    parts = zip(SIDES, (*box[:2], *size(box)), (footage.width, footage.height) * 2, strict=True)
    return {name: round(100 * part / whole, 10) for name, part, whole in parts} | {"rotation": 0}


def _distance(one: Box, other: Box) -> float:
    return max(abs(a - b) for a, b in zip(one, other, strict=True))


class Keying:
    """Made before any region is changed."""

    def __init__(self, job: Outgoing, player: Player, results: list[tuple[Result, Json]]) -> None:
        self._job, self._player = job, player
        regions = [(result, raw) for result, raw in results if result.value.sequence]
        self._turned = {result.id: player.turned(result.value.sequence) for result, _ in regions}
        self._keys: dict[tuple[str | None, int], dict[int, Json]] = {}
        """By region and video frame, and then by number."""
        for result, raw in regions:
            for key, record in zip(result.value.sequence, raw["value"]["sequence"], strict=True):
                place = result.id, player.frame_at(key.frame)
                self._keys.setdefault(place, {})[key.frame] = record
        self.inexact: list[str] = []

    def sequence(self, entity: Entity) -> list[Json]:
        player = self._player
        traced = {seen.frame: seen for seen in self._job.lineage.trace(entity)}
        spans = self._job.sampling.held_spans(list(traced))
        keys: dict[int, Json] = {}
        for seen in traced.values():
            keys |= self._keys.get((seen.origin, seen.frame), {})
        spare = self._job.spare_frames(entity, filter(self._changes_pace, traced))
        seams = [seen for seen in traced.values() if seen.at_seam and seen.frame not in spare]
        # At a slower rate two frames can share a number, and then an edited one has it.
        for seen in sorted(seams, key=lambda seen: not seen.intact):
            if seen.intact and (seen.origin, seen.frame) in self._keys:
                continue
            number = player.number_of(seen.frame)
            shown = traced.get(player.frame_at(number), seen) if seen.intact else seen
            for own in self._keys.get((seen.origin, seen.frame), [number]):
                keys[own] = self._key(own, shown, keys.get(own))
        # There, a change must also be fenced in by the numbers beside its own.
        for seen in (s for s in seams if not s.intact and player.rate < player.footage.rate):
            for number in (player.number_of(seen.frame) + side for side in (-1, 1)):
                if (
                    number > 0
                    and number not in keys
                    and (beside := traced.get(player.frame_at(number)))
                ):
                    keys[number] = self._key(number, beside, None)
        sequence = self._ended([keys[number] for number in sorted(keys)], spans, traced)
        shown_boxes = player.boxes([Key.model_validate(key) for key in sequence])
        self.inexact += [
            f"{entity.id} on {frame}"
            for frame, seen in traced.items()
            if frame not in shown_boxes
            or (frame not in spare and _distance(seen.box, shown_boxes[frame]) > UNNOTICED)
        ]
        return sequence

    def _changes_pace(self, frame: int) -> bool:
        """The player fills in by its own numbers, so a line needs them evenly spaced."""
        before, now, after = (self._player.number_of(frame + side) for side in (-1, 0, 1))
        return not 0 < now - before == after - now

    def _key(self, number: int, seen: Traced, old: Json | None) -> Json:
        turned = self._turned.get(seen.origin, {}).get(seen.frame) if seen.intact else None
        place = turned.model_dump() if turned else percentages(seen.box, self._player.footage)
        fresh = {"frame": number, "time": round(number / self._player.rate, 10), "enabled": True}
        return (old or fresh) | place

    def _ended(
        self, keys: list[Json], spans: list[tuple[int, int]], traced: dict[int, Traced]
    ) -> list[Json]:
        """Only the last key of each span ends the track."""
        player = self._player
        frames = [player.frame_at(int(key["frame"])) for key in keys]
        # A slower rate may put a span's last key a little after it, or the next one's before that.
        middles = [(before[1] + after[0]) / 2 for before, after in pairwise(spans)]
        places = [bisect_left(middles, frame) for frame in frames]
        ended = []
        for key, frame, (place, following) in zip(
            keys, frames, pairwise([*places, None]), strict=True
        ):
            enabled, to_the_end = place == following, spans[-1][1] == player.footage.frames - 1
            seen = traced.get(frame)
            open_ended = following is None and to_the_end and seen and seen.origin
            stays = open_ended or key.get("enabled", True) == enabled
            ended.append(key if stays else key | {"enabled": enabled})
        return ended
