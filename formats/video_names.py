"""Finding a video among the names that an annotation file gives its videos."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from ..video.frame_folder import PICTURES

# PVSG puts VidOR's folder before a name, and Label Studio a random prefix.
PREFIX = re.compile(r"[0-9]{4}_|[0-9a-f]{8}-")


def base_name(name: str) -> str:
    """The last part of a path or a URL, from any system."""
    if "://" in name or name.startswith("/data/"):
        served = re.search(r"\?d=([^&]*)", name)  # Label Studio's way to serve a local file.
        name = unquote(served[1] if served else name.partition("?")[0])
    return re.split(r"[/\\]", name)[-1].encode(errors="replace").decode()


def folded(name: str) -> str:
    # Label Studio turns blanks into underscores on upload, and macOS decomposes accents.
    return unicodedata.normalize("NFC", name).casefold().replace(" ", "_")


class VideoNames:
    """Indexed, because thousands of videos may each be looked for among thousands."""

    def __init__(self, names: list[list[str]]) -> None:
        self.names = names
        self._whole: dict[str, set[int]] = {}
        self._stems: dict[str, set[int]] = {}
        self._unprefixed: dict[str, set[int]] = {}
        self._paths: dict[str, set[int]] = {}
        self._alike = Counter(_is_picture(own[0]) for own in names if own)
        for at, own in enumerate(names):
            for path in own:
                self._paths.setdefault(path, set()).add(at)
            for name in (folded(base_name(name)) for name in own):
                self._whole.setdefault(name, set()).add(at)
                for stem in (name, PurePosixPath(name).stem):
                    self._stems.setdefault(stem, set()).add(at)
                    if prefix := PREFIX.match(stem):
                        self._unprefixed.setdefault(stem[prefix.end() :], set()).add(at)

    def matching(self, video: Path) -> list[int]:
        """The places of the videos that match best."""
        name, stem = folded(video.name), folded(video.stem)
        found = self._whole.get(name) or self._stems.get(stem) or self._unprefixed.get(stem, set())
        # Data sets often have one name in several folders.
        closer = {at for end in _endings(video) for at in self._paths.get(end, ())}
        return sorted(closer & found or found)

    def others(self, at: int) -> int:
        """How many more of its kind there are: a file may list frames as pictures and as videos."""
        return self._alike[_is_picture(own[0])] - 1 if (own := self.names[at]) else 0

    def claimants(self, by_stem: Mapping[str, Iterable[Path]]) -> Iterator[list[Path]]:
        """For each of its videos, the files that could be it. They come by their folded stems."""
        found: dict[int, list[Path]] = {}
        stems = self._stems.keys() | self._unprefixed.keys()
        for video in sorted({video for stem in stems for video in by_stem.get(stem, ())}):
            for at in self.matching(video):
                found.setdefault(at, []).append(video)
        for at, videos in found.items():
            closer = [v for v in videos if not _endings(v).isdisjoint(self.names[at])]
            yield (
                closer or [v for v in videos if at in self._whole.get(folded(v.name), ())] or videos
            )


def _is_picture(name: str) -> bool:
    return name.lower().endswith(tuple(PICTURES.split()))


def _endings(video: Path) -> set[str]:
    """The ends of its path that have a folder in them."""
    parts = video.absolute().parts
    return {"/".join(parts[at:]) for at in range(1, len(parts) - 1)}
