"""XML, bare or in a zip archive, within the limits."""

import io
import zipfile
import zlib
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ..memory import limits
from ..memory.errors import InputError, listed

BEFORE_THE_FIRST_TAG = b"\xef\xbb\xbf\xff\xfe\x00 \t\r\n"
"""Byte-order marks, the other half of a UTF-16 character, and blanks."""


def is_xml(content: bytes) -> bool:
    return content[:1024].lstrip(BEFORE_THE_FIRST_TAG).startswith(b"<")


def parse_xml(content: bytes) -> Element:
    limits.at_most(limits.PARTS, content.count(b"<") - content.count(b"</"), "parts")
    try:
        root: Element = ElementTree.fromstring(content.lstrip())
    except DefusedXmlException as error:
        raise InputError("XML that declares entities is not read") from error
    except (ParseError, LookupError) as error:
        raise InputError(f"it is not valid XML: {error}") from error
    level = [root]
    for _ in range(limits.NESTING):
        if not (level := [child for element in level for child in element]):
            return root
    raise RecursionError


def is_zip(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(2) == b"PK"


class _Archive(io.FileIO):
    """zipfile reads an archive's whole index in one call, before its size can be asked."""

    indexed = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.indexed:
            limits.check_bytes(limits.ZIP_INDEX_BYTES, size or 0, "the archive's list of files")
        return super().read(size)


def read_zipped(path: Path) -> bytes:
    """The one annotation file in an archive. Nothing is unpacked to disk."""
    try:
        with _Archive(path) as packed, zipfile.ZipFile(packed) as archive:
            packed.indexed = True
            members = [
                member
                for member in archive.infolist()
                # macOS adds a hidden twin of every file.
                if not Path(member.filename).name.startswith(".")
                and member.filename.lower().endswith((".xml", ".json"))
            ]
            members = [m for m in members if m.filename.lower().endswith(".xml")] or members
            if len(members) != 1:
                names = listed(member.filename for member in members) or "none"
                raise InputError(f"the archive must hold one XML or JSON file, and holds {names}")
            (member,) = members
            # Other methods unpack a whole block at once, however large it turns out to be.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError("the archive is packed in an unusual way: unpack it first")
            limits.check_bytes(limits.ANNOTATION_BYTES, member.file_size, member.filename)
            if member.file_size > max(limits.ZIP_RATIO * member.compress_size, 16 * limits.MB):
                raise InputError(
                    f"{member.filename} would unpack to over {limits.ZIP_RATIO} times its size"
                )
            with archive.open(member) as file:
                return file.read(member.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"the archive cannot be read: {error!s:.120}") from error
