"""How the graph differs from the first one. What was undone is no change."""

from functools import cache

from ...memory.claims import Claim
from ...memory.doubts import answer_to
from ...memory.provenance import patched
from ...memory.record import Json
from ...memory.sampling import Sampling
from ...memory.state import Memory
from ..wording import frames_in_words, repairs_in_words


class Changes:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._first, self._added = _first_rows(memory)
        self.redrawn = cache(self._redrawn)

    def of(self, claim: Claim) -> list[str]:
        memory = self._memory
        if claim.sightings:
            repair = claim.locked and repairs_in_words(memory, claim).get(answer_to(claim))
            return [f"answered {answer_to(claim)}, which {repair}"] if repair else []
        if claim.id in self._added:
            proposed = claim.type != "rel" and memory.entities[claim.about].proposed
            stands = claim.status == "accepted" if proposed else claim.status != "rejected"
            return ["added"] if stands and claim.type != "label" else []
        if claim.status == "rejected":
            return [self._removal(claim)]
        was = self._first["claims", claim.id]
        changes = [f"{was['value']} → {claim.value}"] if was["value"] != claim.value else []
        if was["about"] != claim.about:
            changes.append(f"moved from {was['about']}")
        if claim.type == "rel":
            old, new = (
                self._first["relations", claim.about],
                memory.stored["relations"][claim.about],
            )
            for form in ("subject {subject}, object {object}", "frames {start} to {end}"):
                if form.format_map(old) != form.format_map(new):
                    changes.append(f"{form.format_map(old)} → {form.format_map(new)}")
        if frames := self.redrawn(claim):
            changes.append(f"box changed on {frames_in_words(Sampling().held_spans(frames))}")
        return changes

    def _removal(self, claim: Claim) -> str:
        if claim.type != "exist":
            return "removed"
        if into := self._memory.merged_into(claim.about):
            return f"joined to {into}"
        retired = len(self._memory.claims_on(claim.about)) - 1
        return f"removed, with the {retired} claim(s) about it"

    def _redrawn(self, claim: Claim) -> list[int]:
        """For an existence claim, the frames on which its entity's box is not the first one."""
        if claim.type != "exist":
            return []
        rows = self._first["entities", claim.about], self._memory.stored["entities"][claim.about]
        if rows[0] == rows[1]:
            return []
        old, new = ({s.frame: s.box for s in self._memory.track_from(row).boxes} for row in rows)
        return sorted(frame for frame in old | new if old.get(frame) != new.get(frame))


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
