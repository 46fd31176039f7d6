"""A session's status and findings, for reading."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from ..memory.errors import BackendError, ImpactCycleError
from ..memory.questions import question_for, queue, statement
from ..workspace import Session, Status, short_id
from .questions import answers_to
from .terminal import Bars, command, print_json, say

MOST_LINES = 10


@contextmanager
def at_work(
    open_session: Callable[[Bars], Session], store: str | None, as_json: bool
) -> Iterator[Session]:
    """With progress bars, and the way to go on if the agents are stopped or fail."""
    with Bars() as bars:
        session = open_session(bars)
        resume = command("resume", session.id, store=store)
        bars.on_interrupt = f"Stopped. Nothing is lost; go on with: {resume}"
        try:
            yield session
        except BackendError as error:
            if as_json:
                print_json(session.status().to_json())
            raise BackendError(f"{error}. Go on with: {resume}") from error


def tell_run(session: Session, status: Status, store: str | None, as_json: bool) -> None:
    if as_json:
        print_json(status.to_json())
    else:
        _print_findings(session)
        _print_corrections(session, 1)
        print_status(session, status, store)
    if status.state == "failed":
        raise ImpactCycleError(status.error)


def tell_edit(
    session: Session, revision: int, status: Status, store: str | None, as_json: bool
) -> None:
    if as_json:
        print_json(status.to_json())
    else:
        _print_corrections(session, revision)
        print_status(session, status, store)


def print_list(heading: str, lines: Iterable[str]) -> None:
    if lines := list(lines):
        say(heading, "bold")
        for line in lines[:MOST_LINES]:
            say(f"  {line}")
        if len(lines) > MOST_LINES:
            say(f"  and {len(lines) - MOST_LINES} more")
        say()


def _print_findings(session: Session) -> None:
    memory, graph = session.memory, session.graph()
    counts = Counter(entity.label for entity in graph.entities).most_common()
    things = ", ".join(f"{label} ({count})" for label, count in counts) or "no objects"
    claims = [memory.claim_of("rel", relation.id) for relation in graph.relations]
    print_list(
        f"Found on {len(graph.keyframes)} keyframe(s)",
        [things, *(f"{statement(memory, claim)} ({claim.status})" for claim in claims)],
    )


def _print_corrections(session: Session, since: int) -> None:
    memory = session.memory
    lines, added = [], []
    for entry in memory.log():
        if entry.revision >= since and entry.claim and entry.claim in memory.claims:
            said = statement(memory, memory.claims[entry.claim])
            why = f"[{entry.actor}] {entry.reason}".strip()
            if entry.operation == "rewrite":
                lines.append(f"{entry.claim} changed from {entry.before}: {said}. {why}")
            elif entry.operation == "reject":
                lines.append(f"{entry.claim} rejected: {said}. {why}")
            elif entry.operation.startswith(("add_", "split")) and entry.before is None:
                added.append(f"{entry.claim}: {said}")
    print_list("Added", added)
    print_list("Corrected", lines)


def state_of(status: Status) -> str:
    state = "queued" if status.queued else status.state
    newer = status.superseded_by
    return f"{state}, superseded by {short_id(newer)}" if newer else state


def print_status(session: Session, status: Status, store: str | None) -> None:
    say(f"Session {status.session} ({status.video}): {state_of(status)}", "bold")
    claims = ", ".join(f"{count} {name}" for name, count in status.claims.items() if count)
    say(f"  claims: {claims or 'none'}")
    say(f"  revision {status.revision}, {status.probes} probes, {status.model_calls} model calls")
    if status.state != "failed" and status.expected_errors:
        say(f"  about {status.expected_errors:g} wrong claim(s) are expected to be left")
    if check := status.spot_check:
        bound = f": at most {check.upper_bound:.1%} wrong (95%)" if check.upper_bound else ""
        say(f"  spot check: {check.wrong} of {check.answered} wrong, {check.open} open{bound}")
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
    elif status.state == "waiting" and (waiting := queue(session.memory)):
        question = question_for(session.memory, waiting[0])
        say()
        say(f"{status.questions} question(s) wait for you. The first:", "bold")
        say(f"  {question.text}  ({answers_to(question)})")
        answer = command("answer", short, question.id, question.options[0], store=store)
        say(f"Answer it here: {answer}")
    elif status.state == "done":
        say(f"Export it: {command('export', short, '-o', 'graph.json', store=store)}")
    if status.state != "failed":
        say(f"Open the review page: {command('review', short, store=store)}", "bold")
