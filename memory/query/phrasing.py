"""A question's many wordings brought to few, and its times and numbers taken out."""

import re
import tomllib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from ..footage import Footage
from .typed import Amount
from .vocabulary import words_of

NUMBERS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen",
    "nineteen", "twenty",
)  # fmt: skip
ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "last": -1}
EDGE_SECONDS = 1.0
"""What "at the start" and "at the end" take in."""

VIDEO = r"(?:video clip|video|clip|scene|picture|image|photo|footage|recording|film|movie)"
THE_VIDEO = rf"(?:the|this|that) (?:whole |entire )?{VIDEO}"
BE = r"(?:is|are|was|were)"
COUNT = rf"(?:\d{{1,9}}|{'|'.join(NUMBERS)})"
ORDINAL = "|".join(ORDINALS)
CONTRACTIONS = (
    (r"\b(is|are|was|were|do|does|did|has|have)n'?t\b", r"\1 not"),
    (r"\b(what|who|where|when|how|there|that)'?s\b|\b(it|he|she)'s\b", r"\1\2 is"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"(\w)'s\b", r"\1 own"),
    (r"(\d)\s*[-\N{EN DASH}]\s*(\d)", r"\1 to \2"),
    (r"(?<!\w)-(\d)", r"minus \1"),
    (r"(\d+) ?min(?:ute)?s? (?:and )?(\d+) ?s(?:ec(?:ond)?s?)?\b", r"\1:\2"),
    (r"(?<![\w.])(\d+(?:\.\d+)?)(s|secs?|seconds?|mins?)\b", r"\1 \2"),
)

NUMBER = rf"(\d{{1,9}}(?::\d\d?){{0,2}}(?:\.\d+)?|{'|'.join(NUMBERS)})"
UNIT = r"(seconds?|secs?|s|minutes?|mins?|frames?)"
TIME = (
    rf"(?:about |around |the |time |t )*(?:(second|frame) )?{NUMBER}(?: {UNIT})?"
    r"(?: mark| in\b(?= *$| ,))?"
)
"""Three groups: a unit before, the number, a unit after."""
AMOUNT = (
    rf"(?:(at least|at most|more than|fewer than|less than|over|only|just) )?({COUNT})"
    r"(?: (or more))?"
)


def normalised(question: str) -> str:
    text = unicodedata.normalize("NFKC", question).casefold()
    text = re.sub("[\N{RIGHT SINGLE QUOTATION MARK}`]", "'", text)
    for pattern, replacement in CONTRACTIONS:
        text = re.sub(pattern, replacement, text)
    return " ".join(words_of(text))


@cache
def _rewordings() -> list[tuple[re.Pattern[str], str]]:
    parts = {"VIDEO": VIDEO, "THE_VIDEO": THE_VIDEO, "BE": BE, "COUNT": COUNT, "ORDINAL": ORDINAL}
    text = files(__package__).joinpath("rewordings.toml").read_text(encoding="utf-8")
    return [
        (re.compile(re.sub("<([A-Z_]+)>", lambda name: parts[name[1]], pattern)), replacement)
        for pattern, replacement in tomllib.loads(text)["rules"]
    ]


def reworded(text: str) -> str:
    for pattern, replacement in _rewordings():
        text = tidy(pattern.sub(replacement, text))
    return text


def tidy(text: str) -> str:
    return " ".join(text.split()).strip(", ")


def take(pattern: str, text: str) -> tuple[re.Match[str] | None, str]:
    """The first match in whole words, and the text without it."""
    found = re.search(rf"(?<!\S)(?:{pattern})(?!\S)", text)
    return found, tidy(f"{text[: found.start()]} {text[found.end() :]}") if found else text


def number(word: str) -> float:
    """Also of a clock's 1:05."""
    if word in NUMBERS:
        return NUMBERS.index(word)
    return sum(float(part) * 60.0**at for at, part in enumerate(reversed(word.split(":"))))


def amount(bound: str | None, word: str, or_more: str | None) -> Amount:
    count = int(number(word))
    if bound == "at least" or or_more:
        return Amount(least=count)
    if bound in ("more than", "over"):
        return Amount(least=count + 1)
    if bound in ("at most", "fewer than", "less than"):
        return Amount(most=max(count - (bound != "at most"), 0))
    return Amount(least=count, most=count)


def take_repeats(text: str) -> tuple[Amount | None, str]:
    text = re.sub(r"\btwice\b", "2 times", re.sub(r"\bonce\b(?= *$| ,)", "1 times", text))
    text = re.sub(r"\b(?:again|repeatedly|(?:several|multiple) times)$", "at least 2 times", text)
    found, text = take(rf"{AMOUNT} times?", text)
    return (amount(*found.groups()) if found else None), text


def take_lasting(text: str) -> tuple[dict[str, float], str]:
    found, text = take(
        rf"(?:for )?(at least|more than|longer than|over|at most|less than|under) {NUMBER} "
        r"(?:seconds?|secs?|s)",
        text,
    )
    if not found:
        return {}, text
    longer = found[1] in ("at least", "more than", "longer than", "over")
    strictly = 0 if found[1].startswith("at ") else 1e-6 if longer else -1e-6
    return {"shortest" if longer else "longest": number(found[2]) + strictly}, text


def take_ordinal(text: str) -> tuple[int | None, str]:
    """Not that of "the first car", which would need an order among things."""
    found, text = take(
        rf"(?:for )?the ({ORDINAL}) time|(?<!the )(?<!a )(?:at )?(first|second|third|last)", text
    )
    return (ORDINALS[found[1] or found[2]] if found else None), text


@dataclass(frozen=True)
class Window:
    start: float | None = None
    end: float | None = None
    edge: int | None = None
    """1 for "at the start", and -1 for "at the end"."""

    def widened(self, footage: Footage) -> "Window":
        """Who holds it at the start is whoever first does in the video's first fifth."""
        length = footage.time_of(footage.frames)
        reach = max(length / 5, EDGE_SECONDS)
        return Window(0, reach) if self.edge == 1 else Window(length - reach, length)


def take_window(text: str, footage: Footage) -> tuple[Window, str]:
    length = footage.time_of(footage.frames)

    def seconds(before: str | None, word: str, after: str | None) -> float:
        unit, value = (before or after or "s")[0], number(word)
        return footage.time_of(int(value)) if unit == "f" else value * (60 if unit == "m" else 1)

    def at(found: re.Match[str]) -> float:
        return seconds(*found.groups()[:3])

    def between(found: re.Match[str]) -> Window:
        before, first, after, *second = found.groups()
        unit = second[0] or second[2] or before or after
        ends = seconds(before, first, after or unit), seconds(unit, second[1], None)
        return Window(min(ends), max(ends))

    def part(found: re.Match[str]) -> Window:
        span = seconds(None, found[2] or "1", found[3])
        return Window(0, span) if found[1] == "first" else Window(length - span, length)

    halves = {"first": Window(0, length / 2), "second": Window(length / 2, length)}
    ways: dict[str, Callable[[re.Match[str]], Window]] = {
        rf"(?:between|from|during|in|at) {TIME} (?:and|to|until) {TIME}": between,
        rf"(?:in|during|within|for) the (first|last|final)(?: {NUMBER})? {UNIT}": part,
        r"(?:in|during) the (first|second) half": lambda found: halves[found[1]],
        r"(?:at|in) the (?:very )?(?:start|beginning)|initially": lambda _: Window(
            0, EDGE_SECONDS, 1
        ),
        r"(?:at|in) the (?:very )?end|finally": lambda _: Window(length - EDGE_SECONDS, length, -1),
        rf"(?:before|until) {TIME}": lambda found: Window(end=at(found)),
        rf"(?:after|since|from) {TIME}(?: onwards?)?": lambda found: Window(start=at(found)),
        rf"(?:at|around|(?:on|in)(?= frame)) {TIME}": lambda found: Window(at(found), at(found)),
    }
    for pattern, read in ways.items():
        found, rest = take(pattern, text)
        if found and _is_a_time(found, text):
            return read(found), rest
    return Window(), text


def _is_a_time(found: re.Match[str], text: str) -> bool:
    """In "looks at two dogs" and "after 2 people leave", the number counts things."""
    bare = re.search(rf"\b{COUNT}$", found[0]) and not re.search(rf"\b{UNIT}\b", found[0])
    follows = text[found.end() :].split()[:1]
    return not bare or follows in ([], [","], ["who"], ["what"], ["is"], ["does"], ["how"])
