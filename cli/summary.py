"""A session's status and findings, for reading."""

from collections import Counter
from collections.abc import Iterable

from ..formats.wording import frames_in_words
from ..memory.errors import ImpactCycleError
from ..memory.questions import question_for, queue, statement
from ..workspace import Status, StoredSession, short_id
from .changes import changes_since
from .terminal import command, print_json, say
from .wording import money_in_words, question_in_words

MOST_LINES = 10
STANDING = {
    "accepted": "accepted",
    "rejected": "rejected",
    "escalated": "in doubt",
    "unverified": "not checked",
}
FOLLOWING_UP = ("schedule", "schedule_sweep", "withdraw")
"""What an edit sets off, and is not worth telling."""


def tell_run(session: StoredSession, status: Status, store: str | None, as_json: bool) -> None:
    if as_json:
        print_json(status.to_json())
    else:
        _print_findings(session)
        _print_corrections(session, 0)
        print_status(session, status, store)
    if status.state == "failed":
        raise ImpactCycleError(status.error)


def tell_edit(
    session: StoredSession, revision: int, status: Status, store: str | None, as_json: bool
) -> None:
    lost = session.lost_in(revision)
    if as_json:
        print_json(status.to_json() | ({"lost": lost} if lost else {}))
    else:
        _print_edit(session, revision)
        print_list("Lost in the merge, unless you undo it", lost)
        _print_corrections(session, revision)
        print_status(session, status, store)


def print_list(heading: str, lines: Iterable[str | list[str]]) -> None:
    """An entry of several lines has its details indented below it."""
    if lines := list(lines):
        say(heading, "bold")
        for line in lines[:MOST_LINES]:
            first, *details = [line] if isinstance(line, str) else line
            say(f"  {first}")
            for detail in details:
                say(f"      {detail}")
        if len(lines) > MOST_LINES:
            say(f"  and {len(lines) - MOST_LINES} more")
        say()


def _print_findings(session: StoredSession) -> None:
    memory, graph = session.memory, session.graph()
    counts = Counter(entity.label for entity in graph.entities).most_common()
    things = ", ".join(f"{label} ({count})" for label, count in counts) or "no objects"
    claims = [memory.claim_of("rel", relation.id) for relation in graph.relations]
    print_list(
        "In the video",
        [things, *(f"{statement(memory, claim)} ({STANDING[claim.status]})" for claim in claims)],
    )


def _print_corrections(session: StoredSession, since: int) -> None:
    print_list("Changed without asking you (`edit` takes one back)", changes_since(session, since))


def _print_edit(session: StoredSession, revision: int) -> None:
    """With the ids of what it made, which the next command may need."""
    step, memory = session.step(revision), session.memory
    further = (line.text for line in step.lines[1:] if line.operation not in FOLLOWING_UP)
    told = [step.summary, *(further if step.lines and step.summary == step.lines[0].text else ())]
    print_list(f"Revision {revision}, by {step.actor}", told)
    changes = (c for e in memory.entries if e["revision"] == revision for c in e["changes"])
    made = [key for table, key, before, _ in changes if table == "claims" and before is None]
    quotes = session.quotes()
    print_list("Added", (f"{key}: {quotes.of(key, revision)}" for key in made))


def _print_coverage(session: StoredSession, status: Status) -> None:
    for checked in status.coverage:
        note = f" ({checked.note})" if checked.note else ""
        if checked.spans:
            say(f"  checked for {checked.check} on {frames_in_words(checked.spans)}{note}")
        else:
            say(f"  not checked for {checked.check}{note}", "yellow")
    settled = status.state in ("waiting", "done") and any(status.claims.values())
    if settled and not status.coverage and session.memory.footage.frames > 1:
        say("  no track was checked through time")


def state_of(status: Status) -> str:
    state = "queued" if status.queued else status.state
    newer = status.superseded_by
    return f"{state}, superseded by {short_id(newer)}" if newer else state


def print_status(session: StoredSession, status: Status, store: str | None) -> None:
    say(f"Session {status.session} ({status.video}): {state_of(status)}", "bold")
    claims = ", ".join(f"{n} {STANDING[name]}" for name, n in status.claims.items() if n)
    say(f"  claims: {claims or 'none'}")
    say(f"  revision {status.revision}, after {status.model_calls} call(s) to models")
    if spent := money_in_words([status]):
        say(f"  {spent}")
    if status.state != "failed" and status.expected_errors:
        say(f"  about {status.expected_errors:g} wrong claim(s) are expected to be left")
    checks = {"spot check": status.spot_check, "spot check of boxes": status.box_check}
    for name, check in checks.items():
        if check:
            bound = f": at most {check.upper_bound:.1%} wrong (95%)" if check.upper_bound else ""
            say(f"  {name}: {check.wrong} of {check.answered} wrong, {check.open} open{bound}")
    _print_coverage(session, status)
    for warning in status.warnings:
        say(f"  warning: {warning}", "yellow")
    short = short_id(status.session)
    if status.claims["unverified"] and status.state in ("waiting", "done"):
        verify = command("verify", short, store=store)
        say(f"  {status.claims['unverified']} claim(s) are not verified: {verify}", "yellow")
    if status.state == "failed":
        say(f"  {status.error}", "red")
        way_on = "undo" if session.summary().set_back and not claims else "resume"
        say(f"Next: {command(way_on, short, store=store)}")
    elif status.questions and (waiting := queue(session.memory)):
        question = question_for(session.memory, waiting[0])
        say()
        say(f"{status.questions} question(s) wait for you. The first:", "bold")
        for line in question_in_words(session.memory, question):
            say(f"  {line}")
        answer = command("answer", short, question.id, "yes", store=store)
        say(f"Answer it here: {answer}")
    elif status.state == "done":
        say(f"Export it: {command('export', short, '-o', 'graph.json', store=store)}")
    if status.state != "failed":
        say(f"Open the review page: {command('review', short, store=store)}", "bold")
