"""What other tools make of our exports, worked out apart from our own readers."""

from itertools import pairwise
from xml.etree import ElementTree

CORNERS = ("xtl", "ytl", "xbr", "ybr")


def cvat_tracks(content):
    return {track.get("id"): track for track in ElementTree.fromstring(content).findall("track")}


def shown_by_cvat(content, last_frame=49):
    """For each track, its box on each frame. An upload keeps only the keyframes."""
    shown = {}
    for key, track in cvat_tracks(content).items():
        keys = [shape for shape in track.findall("box") if shape.get("keyframe") == "1"]
        boxes = shown[key] = {}
        for start, end in pairwise([*keys, None]):
            first = int(start.get("frame"))
            after = last_frame + 1 if end is None else int(end.get("frame"))
            ends = [
                [float(s.get(c)) for c in CORNERS] for s in (start, start if end is None else end)
            ]
            for frame in range(first, after) if start.get("outside") == "0" else ():
                share = (frame - first) / (after - first)
                boxes[frame] = tuple(
                    round(a + (b - a) * share, 2) for a, b in zip(*ends, strict=True)
                )
    return shown


def fixed_attributes(track):
    """CVAT takes them from the last keyframe, even an `outside` one."""
    last = [shape for shape in track if shape.get("keyframe") == "1"][-1]
    return {attribute.get("name"): attribute.text for attribute in last.findall("attribute")}
