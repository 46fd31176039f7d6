"""One question to all the sessions of a store. No model takes part."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from ..backends.asker import Progress
from ..memory.answering import DOES_NOT_KNOW, Asking, Recollection, check_question
from ..memory.errors import ImpactCycleError, listed
from ..memory.query.phrasing import VIDEO, normalised
from ..memory.record import Record
from ..memory.state import Memory

VIDEOS = rf"(?:{VIDEO}|session)s?"
SEARCHING = (
    rf"^(?:in |is there a |are there )?(?:(?:which|what|how many|any) )?{VIDEOS} "
    r"(?:(?:shows?|contains?|ha(?:s|ve)|includes?|with|of|where|in which) )?"
    rf"|^(?:find|show|list|search for)(?: me)? (?:(?:all |the |a |every )?{VIDEOS} "
    r"(?:with|of|where|in which|that (?:shows?|contains?|ha(?:s|ve))|showing) )?"
    r"|^where "
)
"""Wordings that ask in which videos, and when, the rest is true."""


class Hit(Recollection):
    session: str
    video: str


class Unsearched(Record):
    session: str
    video: str
    reason: str


class Hits(Record):
    answer: str
    known: bool
    hits: tuple[Hit, ...]
    """The sessions in which something fits, each with its own answer."""
    unsearched: tuple[Unsearched, ...]
    """Those whose memory cannot say."""
    searched: int


def search(
    videos: Mapping[str, str], memory_of: Callable[[str], Memory], question: str, progress: Progress
) -> Hits:
    """`videos` has each session's name. Each reads the question in its own ontology."""
    check_question(question, (), None)
    text, locates = re.subn(SEARCHING, "", normalised(question))
    hits, unsearched = [], []
    for done, (session, video) in enumerate(videos.items()):
        progress("Searching", done, len(videos))
        try:
            found = _ask(memory_of(session), text, bool(locates))
        except ImpactCycleError as error:
            found = Recollection(answer=str(error), known=False)
        if found and found.known:
            hits.append(Hit(session=session, video=video, **dict(found)))
        elif found:
            reason = found.answer.removeprefix(DOES_NOT_KNOW).strip() or found.answer
            unsearched.append(Unsearched(session=session, video=video, reason=reason))
    progress("Searching", len(videos), len(videos))
    searched = len(videos) - len(unsearched)
    answer = f"{len(hits)} of {searched} videos" + f": {listed(h.video for h in hits)}" * bool(hits)
    if not searched:
        commonest = Counter(other.reason for other in unsearched).most_common(1)
        why = commonest[0][0] if commonest else "The store has no session."
        answer = f"{DOES_NOT_KNOW} {why}"
    found_in = {"hits": tuple(hits), "unsearched": tuple(unsearched)}
    return Hits(answer=answer, known=bool(searched), searched=searched, **found_in)


def _ask(memory: Memory, text: str, locates: bool) -> Recollection | None:
    """None where nothing fits."""
    if not memory.opened or not memory.built:
        return Recollection(answer="Its memory is not built yet.", known=False)
    asking = Asking(memory)
    reading = asking.read(text)
    if reading.query:
        # "The dog" is in some videos, and the others simply have none.
        reading = replace(reading, query=reading.query.taking_nothing_for_granted())
    answered = asking.answer(reading)
    found, finding = answered.recollection, answered.finding
    if not found.known or not reading.query:
        return found
    if finding.answer == "no" or (finding.empty and finding.answer != "yes"):
        return None
    if locates and reading.query.asks == "whether" and not finding.empty:
        return found.model_copy(update={"answer": asking.all.whenever(finding.facts)})
    return found
