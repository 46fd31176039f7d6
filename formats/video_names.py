"""Finding a video among the names that an annotation file gives its videos."""

import re
import unicodedata
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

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
        for at, own in enumerate(names):
            for name in (folded(base_name(name)) for name in own):
                self._whole.setdefault(name, set()).add(at)
                for stem in (name, PurePosixPath(name).stem):
                    self._stems.setdefault(stem, set()).add(at)
                    if prefix := PREFIX.match(stem):
                        self._unprefixed.setdefault(stem[prefix.end() :], set()).add(at)

    def matching(self, video: Path) -> list[int]:
        """The places of the videos that match best."""
        name, stem = folded(video.name), folded(video.stem)
        found = sorted(
            self._whole.get(name) or self._stems.get(stem) or self._unprefixed.get(stem, ())
        )
        # Data sets often have one name in several folders.
        path = video.absolute().as_posix()
        closer = [
            at for at in found if any(path.endswith(f"/{n}") and "/" in n for n in self.names[at])
        ]
        return closer or found
