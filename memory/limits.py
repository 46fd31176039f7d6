"""How much input is taken. They guard the doors only: what is stored is never held to them."""

from .errors import InputError

MB = 2**20

VIDEO_BYTES = 256 * 1024 * MB
VIDEO_HOURS = 12
FRAMES = 5_000_000
PIXELS = 120_000_000
SIDE = 20_000

ANNOTATION_BYTES = 512 * MB
TYPED_BYTES = 2 * MB
"""For TOML and YAML, which people type and which are slow to parse."""
PARTS = 5_000_000
"""Lists, objects and elements in one file. They, more than its bytes, take the memory."""
NESTING = 64
ZIP_INDEX_BYTES = 32 * MB
ZIP_RATIO = 300
"""How many times its packed size a large member may be."""
CLAIMS = 50_000
BOXES = 1_000_000
COORDINATE = 1_000_000


def at_most(limit: float, count: float, what: str) -> None:
    if count > limit:
        raise InputError(f"too many {what}: the limit is {limit:,}")


def check_bytes(limit: int, count: int, what: str = "the file") -> None:
    if count > limit:
        raise InputError(f"{what} is too large: the limit is {limit // MB:,} MB")
