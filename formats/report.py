"""One HTML file to send on: what was changed or is suspect, by whom and why, with pictures."""

import base64
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import cv2
import jinja2
import numpy as np

from ..memory.claims import Claim, Evidence
from ..memory.errors import listed
from ..memory.geometry import Box
from ..memory.projection import scene_graph
from ..memory.provenance import LogEntry, patched
from ..memory.questions import queue, statement
from ..memory.record import Json
from ..memory.sightings import Sighting, sightings
from ..memory.state import Memory
from ..video.pictures import View, draw_marks, render, to_jpeg
from ..video.reader import Pixels
from ..video.working_copy import WorkingCopy
from .format import Format

MOST_PICTURES = 200
"""For each section, so that the file stays small enough to mail."""
MOST_KEYFRAMES = 12
CARD_SIDE, KEYFRAME_SIDE = 320, 640
ROUTINE = ("accept", "escalate")
"""Of the arbiter, only the last of these is told."""
BOOKKEEPING = ("initialise", "evidence", "schedule")


@dataclass
class Finding:
    claim: Claim
    status: str
    statement: str
    changes: list[str]
    history: list[LogEntry]
    evidence: list[Evidence]
    seen: Sighting
    picture: str = ""


def write(memory: Memory, copy: WorkingCopy) -> bytes:
    first, added = _first_rows(memory)
    histories: dict[str | None, list[LogEntry]] = {}
    for entry in memory.log():
        histories.setdefault(entry.claim, []).append(entry)

    def finding(claim: Claim, changes: list[str]) -> Finding:
        entries = histories.get(claim.id, [])
        # One line for each thing that someone did.
        done = {(e.revision, e.operation): e for e in entries if e.operation not in BOOKKEEPING}
        history = [
            e for e in done.values() if e.operation not in ROUTINE or e.role != "arbitration"
        ]
        history += [e for e in list(done.values())[-1:] if e not in history]
        latest = {(e.role, e.evidence.source): e.evidence for e in entries if e.evidence}
        return Finding(
            claim,
            memory.status_of(claim),
            _sentence(memory, claim),
            changes,
            history,
            list(latest.values()),
            _sighting(memory, claim, first),
        )

    live = [claim for claim in memory.claims.values() if not memory.is_retired(claim)]
    changed = [finding(c, what) for c in live if (what := _changes(memory, c, first, added))]
    doubted = (
        claim
        for claim in live
        if claim.status == "unverified"
        and any(e.verdict < 0 for e in memory.evidence_for(claim.id))
    )
    suspect = [finding(claim, []) for claim in (*queue(memory), *doubted)]
    illustrated = changed[:MOST_PICTURES] + suspect[:MOST_PICTURES]
    for shown in sorted(illustrated, key=lambda shown: shown.seen.frame):
        view = View(shown.seen.frame, shown.seen.boxes, "wide")
        shown.picture = _embedded(render(view, copy.frame(view.frame)), CARD_SIDE)
    named = {shown.claim.id for shown in changed + suspect}
    template = files(__package__).joinpath("report.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    page = environment.from_string(template).render(
        name=Path(memory.footage.source).name,
        footage=memory.footage,
        revision=memory.revision,
        time=memory.entries[-1]["time"],
        models=listed(entry["model"] for entry in memory.entries if entry.get("model")),
        warnings=memory.header.warnings,
        counts=memory.status_counts(),
        changed=changed,
        suspect=suspect,
        rest=[(claim, _sentence(memory, claim)) for claim in live if claim.id not in named],
        keyframes=_keyframes(memory, copy),
        most_pictures=MOST_PICTURES,
    )
    return page.encode()


def _sentence(memory: Memory, claim: Claim) -> str:
    """A label's statement begins with an id, whose letter case must stay."""
    said = statement(memory, claim)
    return f"Object {said}" if claim.type == "label" else said[0].upper() + said[1:]


def _first_rows(memory: Memory) -> tuple[dict[tuple[str, str], Json], set[str]]:
    """Each row as the first graph had it, and the claims that came later."""
    first: dict[tuple[str, str], Json] = {}
    added = set()
    for entry in memory.entries:
        for table, key, before, after in entry["changes"]:
            building = entry["operation"] == "initialise"
            if after is not None and (building or (before is None and (table, key) not in first)):
                first[table, key] = patched(first.get((table, key)), before, after) or {}
                if table == "claims" and not building:
                    added.add(key)
    return first, added


def _changes(
    memory: Memory, claim: Claim, first: dict[tuple[str, str], Json], added: set[str]
) -> list[str]:
    """How it differs from the first graph. What was undone is no change."""
    was = first["claims", claim.id]
    if claim.id in added:
        told = claim.type in ("attr", "rel", "exist")
        proposed = claim.type != "rel" and memory.stored["entities"][claim.about].get("proposed")
        stands = claim.status == "accepted" if proposed else claim.status != "rejected"
        return ["added"] if told and stands else []
    if claim.status == "rejected":
        retired = len(memory.claims_on(claim.about)) - 1 if claim.type == "exist" else 0
        return [f"removed, with the {retired} claim(s) about it" if retired else "removed"]
    changes = [f"{was['value']} → {claim.value}"] if was["value"] != claim.value else []
    if was["about"] != claim.about:
        changes.append(f"moved from {was['about']}")
    if claim.type == "rel":
        old, new = first["relations", claim.about], memory.stored["relations"][claim.about]
        for form in ("subject {subject}, object {object}", "frames {start} to {end}"):
            if form.format_map(old) != form.format_map(new):
                changes.append(f"{form.format_map(old)} → {form.format_map(new)}")
    if claim.type == "exist" and (frames := _redrawn(memory, claim.about, first)):
        changes.append(f"box changed on frame {listed(frames)}")
    return changes


def _redrawn(memory: Memory, entity: str, first: dict[tuple[str, str], Json]) -> list[int]:
    rows = first["entities", entity], memory.stored["entities"][entity]
    old, new = ({seen.frame: seen.box for seen in memory.track_from(row).boxes} for row in rows)
    return sorted(frame for frame in old | new if old.get(frame) != new.get(frame))


def _sighting(memory: Memory, claim: Claim, first: dict[tuple[str, str], Json]) -> Sighting:
    """A redrawn box is shown where it was redrawn, if the working copy holds that frame."""
    seen = sightings(memory, claim)
    frames = set(_redrawn(memory, claim.about, first)) if claim.type == "exist" else set()
    return next((sighting for sighting in seen if sighting.frame in frames), seen[0])


def _keyframes(memory: Memory, copy: WorkingCopy) -> list[tuple[int, str]]:
    graph, frames = scene_graph(memory), memory.footage.keyframes
    pictures = []
    for frame in frames[:: -(-len(frames) // MOST_KEYFRAMES) or 1]:
        marks: dict[Box, str] = {
            box: f"{entity.id} {entity.label}"
            for entity in graph.entities
            if (box := entity.box_at(frame))
        }
        pictures.append((frame, _embedded(draw_marks(copy.frame(frame), marks), KEYFRAME_SIDE)))
    return pictures


def _embedded(picture: Pixels, side: int) -> str:
    scale = min(side / max(picture.shape[:2]), 1)
    size = [max(round(length * scale), 1) for length in picture.shape[1::-1]]
    small = np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)
    return "data:image/jpeg;base64," + base64.b64encode(to_jpeg(small)).decode()


FORMAT = Format(name="report", suffix=".report.html", write_memory=write)
