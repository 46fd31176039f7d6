"""The one way to an embedder: the cache in front, and vectors of length 1 behind."""

from collections.abc import Sequence

import numpy as np

from ..memory.errors import BackendError
from ..memory.geometry import Box
from ..video.reader import Pixels
from .cache import DiskCache, digest, picture_digest
from .protocols import Embedder, Vector

STORED = np.dtype("<f2")


def packed(vector: Vector) -> bytes:
    return vector.astype(STORED).tobytes()


def unpacked(content: bytes) -> Vector:
    return np.frombuffer(content, STORED).astype(np.float32)


def unit(vectors: Vector) -> Vector:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def embed(
    embedder: Embedder, cache: DiskCache, picture: Pixels, boxes: Sequence[Box]
) -> list[Vector]:
    asked = embedder.name, getattr(embedder, "wording", ""), picture_digest(picture)
    keys = {box: digest(*asked, box) for box in boxes}
    found = {box: v for box, key in keys.items() if (v := cache.read(key, unpacked)) is not None}
    if new := [box for box in keys if box not in found]:
        vectors = np.asarray(embedder.embed(picture, new), np.float32)
        if vectors.ndim != 2 or len(vectors) != len(new) or not np.isfinite(vectors).all():
            raise BackendError(f"the embedder {embedder.name} must give one finite vector a box")
        stored = dict(zip(new, map(packed, unit(vectors)), strict=True))
        cache.put({keys[box]: content for box, content in stored.items()})
        found |= {box: unpacked(content) for box, content in stored.items()}
    return [found[box] for box in boxes]
