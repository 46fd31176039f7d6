"""M of Eq. 1: a typed, read-only view of the plain JSON that the graph's state holds."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from operator import itemgetter
from typing import get_args

from .blobs import Blobs
from .boxes import StoredTrack
from .claims import UNKNOWN_LABEL, Claim, Evidence, Status
from .coverage import SWEEP, Coverage, Sweep
from .errors import ImpactCycleError
from .footage import Footage
from .header import Header, Original
from .index import Catalogue, Index, Indexed
from .kinds import kind_of
from .ontology import Ontology
from .provenance import TABLES, Entry, LogEntry, read_log
from .record import Json
from .scene import Link
from .table import Table
from .upgrade import from_format_1

FORMAT = "impact-cycle/memory"
VERSION = 2
MERGED = "merged into "


class Memory:
    def __init__(self, stored: Json | None = None, blobs: Blobs | None = None) -> None:
        """`blobs` is for bare JSON. A memory's own `stored` brings its blobs along."""
        stored = stored or {
            "format": FORMAT,
            "version": VERSION,
            "revision": 0,
            "last_decision": 0,
            "serials": {},
            "log": [],
            **{table: {} for table in TABLES},
        }
        check_version(stored["version"])
        if not isinstance(stored, Indexed):
            blobs = blobs or Blobs()
            stored = from_format_1(stored, blobs) if stored["version"] == 1 else stored
            stored = Indexed(stored, Index(blobs))
        self.stored, self.index, self.blobs = stored, stored.index, stored.index.blobs
        track = partial(StoredTrack.of, blobs=self.blobs)
        self.entities = Table(stored, "entities", track, "entity")
        self.relations = Table(stored, "relations", Link.model_validate, "relation")
        self.claims = Table(stored, "claims", Claim.model_validate, "claim")

    def track_from(self, row: Json) -> StoredTrack:
        """A row of the entities as it once was, from the log."""
        return StoredTrack.of(row, self.blobs)

    @property
    def revision(self) -> int:
        return int(self.stored["revision"])

    @property
    def entries(self) -> list[Entry]:
        """The log as it is stored, one entry for each operation."""
        entries: list[Entry] = self.stored["log"]
        return entries

    @property
    def header(self) -> Header:
        """Only an opened memory has one."""
        row, known = self.stored["header"]["session"], self.index.header
        if known is None or known[0] is not row:
            # These two are large, and seldom what has changed.
            same = {
                part: getattr(known[1], part)
                for part in ("footage", "ontology")
                if known and known[0][part] is row[part]
            }
            self.index.header = known = row, Header.model_validate(row | same)
        return known[1]

    @property
    def original(self) -> Original | None:
        if not (stored := self.stored["header"]["session"]["original"]):
            return None
        packed = self.blobs.get(stored["digest"]).decode()
        return Original.model_validate(stored | {"packed": packed, "digest": None})

    @property
    def opened(self) -> bool:
        return bool(self.stored["header"])

    @property
    def built(self) -> bool:
        """Whether the constructor has finished, and so has lost its right to write."""
        return self.opened and not self.header.unread_keyframes

    @property
    def unfinished(self) -> bool:
        """Whether the agents have work left."""
        return not self.built or self.any_due or self.sweep is not None

    @property
    def any_due(self) -> bool:
        return any(map(self._is_live, self._due))

    @property
    def sweep(self) -> Sweep | None:
        """What has changed since the verifiers last went over the tracks, if they must again."""
        row = self.stored["coverage"].get(SWEEP)
        return Sweep.model_validate(row) if row else None

    @property
    def sweeping(self) -> bool:
        """Whether this round is the sweep's. It comes last, when the entities are settled."""
        return self.sweep is not None and not self.any_due

    def coverage(self) -> list[Coverage]:
        rows = self.stored["coverage"].items()
        return [Coverage.model_validate(row) for key, row in rows if key != SWEEP]

    @property
    def footage(self) -> Footage:
        return self.header.footage

    @property
    def ontology(self) -> Ontology:
        return self.header.ontology

    @property
    def catalogue(self) -> Catalogue:
        if self.index.catalogue is None:
            self.index.catalogue = Catalogue.of(self.stored)
        return self.index.catalogue

    @property
    def _due(self) -> dict[str, int]:
        if self.index.due is None:
            rows = self.stored["claims"].items()
            self.index.due = {key: row["start"] for key, row in rows if row["due"]}
        return self.index.due

    def in_order(self, claims: Iterable[str]) -> list[str]:
        """Claims' ids in the order of their making."""
        return sorted(claims, key=self.catalogue.place.__getitem__)

    def claims_of(self, type_: str, about: str) -> list[Claim]:
        return [self.claims[key] for key in self.catalogue.claims.get((type_, about), ())]

    def claim_of(self, type_: str, about: str) -> Claim:
        """The one existence, label or relation claim of an entity or a relation."""
        return self.claims_of(type_, about)[0]

    def relations_of(self, entity: str) -> list[Link]:
        return [self.relations[key] for key in self.catalogue.relations.get(entity, ())]

    def relations_between(self, subject: str, object_: str) -> list[Link]:
        rows, ends = self.stored["relations"], self.catalogue.relations
        return [
            self.relations[key]
            for key in min(ends.get(subject, ()), ends.get(object_, ()), key=len)
            if (rows[key]["subject"], rows[key]["object"]) == (subject, object_)
        ]

    def last_seen(self, count: int) -> list[StoredTrack]:
        """The entities whose boxes end latest, in that order."""
        ends = {k: r["runs"][-1][1] for k, r in self.stored["entities"].items() if r["runs"]}
        return [self.entities[key] for key in sorted(ends, key=ends.__getitem__)[-count:]]

    def claims_on(self, entity: str) -> list[Claim]:
        """Everything said of an entity, its existence first."""
        return [
            *(c for type_ in ("exist", "label", "attr") for c in self.claims_of(type_, entity)),
            *(self.claim_of("rel", link.id) for link in self.relations_of(entity)),
            *(self.claims[key] for key in self.catalogue.sighted.get(entity, ())),
        ]

    def subjects_of(self, claim: Claim) -> tuple[str, ...]:
        return kind_of(claim).subjects(self, claim)

    def frames_of(self, claim: Claim) -> tuple[int, int]:
        return kind_of(claim).frames(self, claim)

    def repairs_of(self, claim: Claim) -> dict[str, list[Json]]:
        return json.loads(self.blobs.get(claim.repairs)) if claim.repairs else {}

    def label_of(self, entity: str) -> str:
        claim = self.claim_of("label", entity)
        return UNKNOWN_LABEL if claim.status == "rejected" else claim.value

    def merged_into(self, entity: str) -> str | None:
        # Format 1 told of a merge only in the reason.
        _, _, told = self.claim_of("exist", entity).reason.partition(MERGED)
        into: str = self.stored["entities"][entity].get("merged_into", told)
        return into if into in self.entities else None

    def is_retired(self, claim: Claim) -> bool:
        """Whether it speaks of a rejected entity. Derived, so restoring the entity undoes it."""
        kind = kind_of(claim)
        return kind.falls_with_subjects and any(map(self._is_gone, kind.subjects(self, claim)))

    def _is_gone(self, entity: str) -> bool:
        existence = self.catalogue.claims["exist", entity][0]
        return bool(self.stored["claims"][existence]["status"] == "rejected")

    def _is_live(self, claim: str) -> bool:
        return not self.is_retired(self.claims[claim])

    def status_of(self, claim: Claim) -> Status:
        return "rejected" if self.is_retired(claim) else claim.status

    def standing_rows(self) -> list[Json]:
        """The claims that are neither rejected nor retired. Unparsed, for speed."""
        if self.index.standing is None:
            self.index.standing = self._find_standing()
        return self.index.standing

    def _find_standing(self) -> list[Json]:
        rows = self.stored["claims"].values()
        gone = [c["about"] for c in rows if c["status"] == "rejected" and c["type"] == "exist"]
        retired = {
            claim.id
            for entity in gone
            for claim in self.claims_on(entity)
            if kind_of(claim).falls_with_subjects
        }
        return [row for row in rows if row["status"] != "rejected" and row["id"] not in retired]

    def status_counts(self) -> dict[Status, int]:
        counts = Counter(map(itemgetter("status"), self.standing_rows()))
        counts["rejected"] = len(self.claims) - counts.total()
        return {status: counts[status] for status in get_args(Status)}

    def due_claims(self) -> list[Claim]:
        return [self.claims[key] for key in self.in_order(filter(self._is_live, self._due))]

    @property
    def due_count(self) -> int:
        """Retired claims may be among them, which makes it quick to tell."""
        return len(self._due)

    def due_by_start(self) -> Iterator[Claim]:
        """The due claims in the order of the video. Only those that are taken are parsed."""
        due = self._due
        return (self.claims[k] for k in sorted(due, key=due.__getitem__) if self._is_live(k))

    def allowed_values(self, claim: Claim) -> tuple[str, ...]:
        """O(c) of Eq. 11."""
        return kind_of(claim).values(self, claim)

    def evidence_for(self, claim: str) -> list[Evidence]:
        by_role = self.stored["evidence"].get(claim, {})
        return [Evidence.model_validate(row) for rows in by_role.values() for row in rows]

    def log(self, claim: str | None = None) -> list[LogEntry]:
        return list(read_log(self.stored["log"], claim))


def check_version(version: int) -> None:
    if version > VERSION:
        raise ImpactCycleError(
            f"this was stored by a newer release (format {version}; this one reads up to "
            f"{VERSION}): upgrade impact-cycle"
        )
