"""Labelled pictures or videos as one store, with classes that no model can know by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...backends.cache import digest
from ...formats import graph_file
from ...formats.files import write_whole
from ...workspace import Progress, Settings, Workspace
from ..cases import Case

Track = tuple[int, str]
"""A case's place, and an entity of it."""
NO_MODEL_BUT_THE_EMBEDDER = {"backend": "none", "method": {"check_tracks": False}}


def nonsense(label: str) -> str:
    return "x" + digest(label)[:6]


def true_labels(cases: Sequence[Case]) -> dict[Track, str]:
    return {
        (at, entity.id): entity.label
        for at, case in enumerate(cases)
        for entity in case.truth.entities
    }


def by_class(truth: Mapping[Track, str], fewest_cases: int) -> dict[str, list[Track]]:
    """The classes that are seen in so many cases or more."""
    found: dict[str, list[Track]] = {}
    for track, label in truth.items():
        found.setdefault(label, []).append(track)
    return {
        label: own for label, own in found.items() if len({at for at, _ in own}) >= fewest_cases
    }


@dataclass(frozen=True)
class Filled:
    workspace: Workspace
    sessions: dict[int, str]

    def key(self, track: Track) -> tuple[str, str]:
        return self.sessions[track[0]], track[1]


def fill(
    folder: Path, cases: Sequence[Case], given: Mapping[Track, str], cache: Path, progress: Progress
) -> Filled:
    """A new store with these tracks under these labels. Nothing is embedded yet."""
    workspace, sessions = Workspace(folder / "store", cache=cache, progress=progress), {}
    settings = Settings.checked(NO_MODEL_BUT_THE_EMBEDDER)
    for at, case in enumerate(cases):
        progress("Videos", at, len(cases))
        entities = tuple(
            entity.model_copy(update={"label": given[at, entity.id], "attributes": ()})
            for entity in case.truth.entities
            if (at, entity.id) in given
        )
        if entities:
            graph = case.truth.model_copy(update={"entities": entities, "relations": ()})
            write_whole(path := folder / f"{at}.json", graph_file.write(graph))
            sessions[at] = workspace.create(case.media, graph=path, settings=settings).run().session
    return Filled(workspace, sessions)
