"""XML, within the limits."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ..memory import limits
from ..memory.errors import InputError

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
