"""Which session each video of a folder has, or is to have."""

import hashlib
import json
import os
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

from ..formats.annotations import AnnotationFile
from ..formats.files import blaming
from ..memory.errors import InputError, listed
from ..memory.record import Json
from ..storage.store import SessionRow, Store, short_id
from ..video.fingerprint import fingerprint
from ..video.reader import check_readable


@dataclass(frozen=True)
class Plan:
    session: str
    request: Json
    """What tells a later batch that these are the same files."""
    known: SessionRow | None
    note: str | None = None
    replaces: tuple[str, ...] = ()
    """The video's sessions that have other annotations, or none."""


def _fingerprint(video: Path) -> str:
    if not video.is_file():
        check_readable(video)  # For its words: reading a pipe here would never end.
    with blaming(video):
        return fingerprint(video)


def _whole_file(graph: Path) -> str:
    with blaming(graph), graph.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _own_part(graph: Path, video: Path) -> str:
    """So that a change to one video of a file leaves its others done."""
    document = AnnotationFile(graph).about(video).document
    return hashlib.sha256(json.dumps(document, sort_keys=True, default=str).encode()).hexdigest()[
        :32
    ]


class Planner:
    def __init__(self, store: Store) -> None:
        self._by_path: defaultdict[str, list[SessionRow]] = defaultdict(list)
        self._homeless: defaultdict[tuple[str, object], list[SessionRow]] = defaultdict(list)
        for row in store.sessions():
            path = os.path.realpath(row.request["video"])
            self._by_path[path].append(row)
            if not os.path.lexists(path):
                name = Path(row.request["video"]).name
                self._homeless[name, row.request.get("fingerprint")].append(row)
        self._whole_file = cache(_whole_file)
        self._taken: set[str] = set()

    def plan(self, video: Path, graphs: list[Path]) -> Plan:
        """Raises InputError if the files cannot be read."""
        if len(graphs) > 1:
            raise InputError(f"{len(graphs)} files could be its annotations: {listed(graphs)}")
        graph = graphs[0] if graphs else None
        request = {"video": str(video), "fingerprint": _fingerprint(video)}
        here, moved = (
            [row for row in rows if row.id not in self._taken]
            for rows in (
                self._by_path[os.path.realpath(video)],
                self._homeless[video.name, request["fingerprint"]],
            )
        )
        same = [row for row in here + moved if _same_video(row, video, request["fingerprint"])]
        fitting = [row for row in same if not graph or self._same_graph(row, graph, video)]
        known = fitting[0] if fitting else None
        replaces = tuple(row.id for row in same if row not in fitting)
        if graph:
            request |= {"graph": str(graph), "graph_fingerprint": self._whole_file(graph)}
        if known:
            self._taken.add(known.id)
            return Plan(known.id, request, known, replaces=replaces)
        check_readable(video)
        part = graph and _own_part(graph, video)
        # Two batches that meet the same files at once make one session of them.
        id = str(uuid5(NAMESPACE_URL, json.dumps([str(video), request["fingerprint"], part])))
        note = None
        if earlier := same or here:
            what = "annotations are new" if same else "video has changed"
            note = f"the {what} since session {short_id(earlier[0].id)}, which is kept"
        return Plan(id, {"graph": None, "part_fingerprint": part} | request, None, note, replaces)

    def _same_graph(self, row: SessionRow, graph: Path, video: Path) -> bool:
        request = row.request
        if "graph_fingerprint" not in request:
            named = request["graph"] and Path(request["graph"]).resolve() == graph.resolve()
            return bool(named) and _older(graph, row)
        return bool(
            request["graph_fingerprint"] == self._whole_file(graph)
            or request.get("part_fingerprint") == _own_part(graph, video)
        )


def _same_video(row: SessionRow, video: Path, found: str) -> bool:
    known = row.request.get("fingerprint")
    return known == found if known else _older(video, row)


def _older(file: Path, row: SessionRow) -> bool:
    """All that can be told of a session that `run` made."""
    return file.stat().st_mtime <= datetime.fromisoformat(row.created).timestamp() + 0.001
