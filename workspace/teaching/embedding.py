"""Keeping a vector for each track of a session."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...agents.learning.lesson import shape_of
from ...backends.asker import Progress
from ...backends.cache import DiskCache
from ...backends.embedding import embed, packed, unit
from ...backends.local.embedder import DEFAULT_EMBEDDER, LocalEmbedder
from ...backends.local.vision import DEFAULT_MODEL
from ...backends.protocols import Embedder, Models, Vector
from ...graph_flow.models import OWN, models_or_default
from ...graph_flow.nodes import open_copy
from ...graph_flow.settings import Settings
from ...memory.errors import InputError
from ...memory.geometry import Box, area
from ...memory.sightings import Sighting, sightings
from ...memory.state import Memory
from ...storage.embeddings import keep_vectors, shapes_embedded
from ...storage.store import Store

VIEWS = 3
KEPT_CROPS = 200_000
"""About 200 MB."""
OFF = "none"


def embedder_named(name: str | None, models: Models | None) -> Embedder:
    """With no name, the one that was passed in or else the default."""
    own = models_or_default(models).embedder
    if own and name in (None, OWN + own.name):
        return own
    if name and name.startswith(OWN):
        raise InputError(
            f"the tracks were embedded by a model of your own, {name.removeprefix(OWN)!r}: pass it "
            "again as `models=`, or name another embedder"
        )
    folder = Path(name or DEFAULT_EMBEDDER).expanduser()
    # Absolute, because the store remembers it for processes in other folders.
    return LocalEmbedder(str(folder.resolve()) if folder.is_dir() else name or DEFAULT_EMBEDDER)


def stored_name(embedder: Embedder) -> str:
    return embedder.name if isinstance(embedder, LocalEmbedder) else OWN + embedder.name


def is_wanted(settings: Settings, models: Models | None) -> bool:
    """Unasked, only beside the default local model: whoever chose that expects downloads."""
    if settings.embedder:
        return settings.embedder.lower() != OFF
    usual = settings.local_model("local_grounding") == DEFAULT_MODEL
    return settings.method.fusion != "votes" and (usual or bool(models_or_default(models).embedder))


def crop_cache(store: Store) -> DiskCache:
    return DiskCache(store.cache / "embeddings.sqlite", KEPT_CROPS)


def embed_tracks(
    store: Store, session: str, memory: Memory, embedder: Embedder, progress: Progress
) -> int:
    """Those that have no vector for their present boxes. Gives how many they were."""
    name = stored_name(embedder)
    known = shapes_embedded(store.database, session).get(name, set())
    wanted: defaultdict[int, dict[str, Box]] = defaultdict(dict)
    for label in (row for row in memory.stored["claims"].values() if row["type"] == "label"):
        shape = shape_of(memory, label["about"])
        if shape and shape not in known and not memory.is_retired(memory.claims[label["id"]]):
            for seen in _views(memory, label["id"]):
                wanted[seen.frame][shape] = seen.boxes[0]
    if not wanted:
        return 0
    views: defaultdict[str, list[Vector]] = defaultdict(list)
    copy, cache = open_copy(store.working_copy(session), memory.footage), crop_cache(store)
    for done, (frame, picture) in enumerate(copy.scan(sorted(wanted))):
        progress("Embedding the tracks", done, len(wanted))
        vectors = embed(embedder, cache, picture, list(wanted[frame].values()))
        for shape, vector in zip(wanted[frame], vectors, strict=True):
            views[shape].append(vector)
    progress("Embedding the tracks", len(wanted), len(wanted))
    means = {shape: packed(unit(np.mean(own, axis=0))) for shape, own in views.items()}
    keep_vectors(store.database, session, name, means)
    return len(means)


def _views(memory: Memory, claim: str) -> Iterator[Sighting]:
    """The largest box in each third of the track."""
    seen = sorted(sightings(memory, memory.claims[claim]), key=lambda s: s.frame)
    for part in np.array_split(np.arange(len(seen)), min(VIEWS, len(seen))):
        yield max((seen[at] for at in part), key=lambda s: area(s.boxes[0]))
