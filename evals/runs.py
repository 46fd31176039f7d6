"""Running cases through sessions, and finding those sessions again after an interruption."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..backends.cache import DiskCache, digest
from ..contracts.authority import VERIFIERS
from ..formats import graph_file
from ..formats.files import write_whole
from ..formats.ontology_file import closest_built_in, load_ontology
from ..memory.operations import Rollback
from ..memory.scene import SceneGraph
from ..memory.state import Memory
from ..workspace import Progress, Session, Settings, Workspace
from .cases import Case, Size
from .judging import Judge, memory_before
from .seeding import Key, Kind, seed_errors

Start = Literal["constructor", "labels", "relations", "both", "all", "phantoms", "boxless"]
SEEDED: dict[Start, tuple[Kind, ...]] = {
    "labels": ("labels",),
    "relations": ("relations",),
    "both": ("labels", "relations"),
    "all": ("labels", "relations", "attributes", "phantoms"),
    "phantoms": ("phantoms", "strangers"),
    "boxless": ("strangers", "no boxes"),
}


@dataclass(frozen=True)
class Run:
    session: Session
    judge: Judge
    verified: Memory
    """As the agents left it, before any supervisor."""
    probes: int
    """What the verifiers spent on that."""

    def reset(self) -> None:
        if self.session.memory.revision != self.verified.revision:
            self.session.apply(Rollback(revision=self.verified.revision), supervisor="evaluation")


class Bench:
    """An evaluation's own store, which shares the reply cache of the user's."""

    def __init__(self, folder: Path, cache: Path, progress: Progress) -> None:
        self.workspace = Workspace(folder / "store", cache=cache)
        self.progress = progress
        self._graphs = folder / "graphs"
        self._sessions = DiskCache(folder / "sessions.sqlite")

    def run_all(
        self,
        cases: Sequence[Case],
        start: Start,
        settings: Settings,
        size: Size,
        seed: int,
        task: str,
    ) -> list[Run]:
        """Cases that have nothing to seed an error in are left out."""
        plans: list[tuple[Case, SceneGraph | None, dict[Key, str] | None]]
        labels = [entity.label for case in cases for entity in case.truth.entities]
        closest = closest_built_in(labels)
        ontology = load_ontology(settings.ontology or closest)
        if start == "constructor":
            settings = settings.model_copy(update={"ontology": settings.ontology or closest})
            plans = [(case, None, None) for case in cases]
        else:
            cases = [case.of_size(size) for case in cases]
            cases = [
                c
                for c in cases
                if (c.truth.relations if start == "relations" else c.truth.entities)
            ]
            seeded = seed_errors(cases, ontology, SEEDED[start], seed)
            plans = [(c, s.graph(c.truth), s.errors) for c, s in zip(cases, seeded, strict=True)]
        runs = []
        for done, (case, graph, errors) in enumerate(plans):
            self.progress(task, done, len(plans))
            runs.append(self.run_one(case, graph, settings, errors))
        self.progress(task, len(plans), len(plans))
        return runs

    def run_one(
        self,
        case: Case,
        graph: SceneGraph | None,
        settings: Settings,
        errors: dict[Key, str] | None = None,
    ) -> Run:
        session = self.session(case, graph, settings)
        verified = memory_before(session.memory, "human_supervisor")
        run = Run(session, Judge.of(case, verified, errors), verified, self._probes(session))
        run.reset()
        return run

    def _probes(self, session: Session) -> int:
        """Noted once: the session's own total goes on growing with every edit."""
        if (noted := self._sessions.get(session.id)) is None:
            usage = session.status().usage
            noted = str(sum(usage[role].probes for role in VERIFIERS if role in usage)).encode()
            self._sessions.put({session.id: noted})
        return int(noted)

    def session(self, case: Case, graph: SceneGraph | None, settings: Settings) -> Session:
        """Run until it is done or needs a person. An earlier one for the same input is taken."""
        # The same pictures come again with other errors, and must not learn from each other.
        # And the initial graph is scored whole, so all of it is built before any is verified.
        method = settings.method.model_copy(update={"verify_while_building": False})
        settings = settings.model_copy(update={"embedder": "none", "method": method})
        content = graph_file.write(graph) if graph else b""
        stat = case.media.stat()
        key = digest(
            str(case.media), stat.st_size, stat.st_mtime, content.decode(), settings.to_json()
        )
        if known := self._sessions.get(key):
            session = self.workspace.session(known.decode())
        else:
            path = self._graphs / f"{key[:16]}.json" if graph else None
            if path:
                write_whole(path, content)
            session = self.workspace.create(case.media, graph=path, settings=settings)
            self._sessions.put({key: session.id.encode()})
        session.resume()
        return session
