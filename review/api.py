"""The routes of one session. Each is a thin call on `Session`."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import ConfigDict, Field

from ..memory.answering import Recollection
from ..memory.record import Record
from ..workspace import Seen, Session, Status, Step, edits, format_names
from .boxes import BoxWindow, box_window
from .cards import Card, Cards, card_for, label_claim_of
from .parameters import Sent, TheMemory, TheSession, TheWorkspace
from .reviewer import default_name
from .scene import Scene, Setting, film_of, scene_of
from .search import Found, search_claims
from .values import Value, Vocabulary, values_for

router = APIRouter(prefix="/api/sessions")

Name = Annotated[str | None, Query(max_length=100)]


class Overview(Record):
    status: Status
    name: str
    """The video's, with as many folders as tell it from the store's other videos."""
    activity: str | None
    """What the agents are doing, if this server runs them."""
    built: bool
    """Whether the constructor has finished."""
    checking: int
    """How many claims wait for the agents."""
    undo: Step | None
    """What an undo would take back."""
    supervisor: str
    """Whose edits they are, if the page gives no name."""


class Submission(Sent):
    model_config = ConfigDict(extra="forbid")

    edit: Annotated[edits.Correction, Field(discriminator="op")]
    seen: Seen
    supervisor: str | None = Field(None, max_length=100)


class Receipt(Record):
    step: Step
    undone: Step | None
    about: str | None
    """The entity or the relation of the step's claim."""
    label_claim: str | None
    """That entity's."""


@router.get("/{session}")
def overview(request: Request, session: TheSession, workspace: TheWorkspace) -> Overview:
    """Poll this, and read the rest again when its revision moves."""
    status = workspace.status(session.id)
    return Overview(
        status=status,
        name=workspace.names().get(session.id, status.video),
        activity=workspace.background.activity(session.id),
        built=session.memory.built,
        checking=len(session.memory.due_claims()),
        undo=session.undoable(),
        supervisor=default_name(request),
    )


@router.get("/{session}/setting")
def setting(session: TheSession, memory: TheMemory) -> Setting:
    film = film_of(memory, session.working_copy().why_not_exact())
    return Setting(film=film, ontology=memory.ontology, formats=tuple(format_names()))


@router.get("/{session}/questions")
def questions(
    session: TheSession,
    memory: TheMemory,
    workspace: TheWorkspace,
    limit: Annotated[int, Query(ge=1, le=200)] = 12,
    first: Annotated[str | None, Query(description="A claim to put first, if it is open.")] = None,
    skipped: Annotated[tuple[str, ...], Query(description="Claims to put last.")] = (),
) -> Cards:
    """The open questions, the most useful first."""
    found = workspace.queue(
        limit,
        first=(session.id, first) if first else None,
        skipped=[(session.id, key) for key in skipped],
        session=session.id,
    )
    claims = (memory.claims[key] for _, key in found.first if key in memory.claims)
    cards = tuple(card_for(memory, claim) for claim in claims)
    return Cards(revision=memory.revision, total=found.total, cards=cards)


@router.get("/{session}/claim")
def claim(memory: TheMemory, id: str) -> Card:
    return card_for(memory, memory.claims.named(id))


@router.get("/{session}/ask")
def ask(session: TheSession, question: str) -> Recollection:
    """From the memory alone."""
    return session.ask(question, use_model=False)


class Inquiry(Sent):
    question: str
    options: tuple[str, ...] = ()


@router.post("/{session}/ask")
def ask_with_model(session: TheSession, asked: Inquiry) -> Recollection:
    """The session's model may take part, which can cost money."""
    return session.ask(asked.question, asked.options)


@router.get("/{session}/scene")
def scene(
    memory: TheMemory,
    boxes: Annotated[bool, Query(description="Without them, read `/boxes` as needed.")] = True,
    since: Annotated[int, Query(ge=0, description="Only what changed after this revision.")] = 0,
) -> Scene:
    return scene_of(memory, boxes, since)


@router.get("/{session}/boxes")
def boxes(
    memory: TheMemory,
    start: Annotated[int, Query(ge=0)],
    frames: Annotated[int, Query(ge=1, le=256)] = 1,
) -> BoxWindow:
    """The boxes that an export would hold on some frames, and those of rejected entities."""
    return box_window(memory, start, start + frames - 1)


@router.get("/{session}/search")
def search(memory: TheMemory, text: Annotated[str, Query(max_length=500)]) -> Found:
    return search_claims(memory, text)


@router.get("/{session}/values")
def values(
    memory: TheMemory,
    of: Vocabulary = "labels",
    attribute: Annotated[str | None, Query(description="Instead: this attribute's.")] = None,
    claim: Annotated[str | None, Query(description="Instead: this claim's.")] = None,
) -> list[Value]:
    """What the ontology offers, with the other words for each."""
    return values_for(memory, of, attribute, claim)


@router.get("/{session}/merge-losses")
def merge_losses(session: TheSession, entity: str, into: str) -> list[str]:
    """What that merge would drop, in words. Nothing is changed."""
    return session.losses_of(edits.Merge(entity=entity, into=into))


@router.get("/{session}/history")
def history(
    session: TheSession,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    before: Annotated[int | None, Query(description="Only earlier revisions.")] = None,
    claim: str | None = None,
    decisions_only: bool = False,
) -> list[Step]:
    """The newest first."""
    return session.history(limit, before, claim, decisions_only)


@router.post("/{session}/edits", responses={409: {"description": "The view was stale."}})
def edit(
    request: Request, session: TheSession, workspace: TheWorkspace, sent: Submission
) -> Receipt:
    """Store an edit. The answer comes at once; re-verification runs behind."""
    undone = _undone_by(session, sent.edit)
    supervisor = sent.supervisor or default_name(request)
    tracks = session.memory.stored["entities"]
    revision = session.record(sent.edit, supervisor=supervisor, seen=sent.seen)
    memory, step = session.memory, session.step(revision)
    # A changed track is embedded anew, even if all that is said of it is locked.
    if memory.unfinished or memory.stored["entities"] is not tracks:
        workspace.background.resume(session)
    main = memory.claims.get(step.claim or "")
    return Receipt(
        step=step,
        undone=undone,
        about=main.about if main else None,
        label_claim=label_claim_of(memory, main) if main else None,
    )


def _undone_by(session: Session, edit: edits.Correction) -> Step | None:
    """Read before it is made, while all that it names is still there."""
    if isinstance(edit, edits.TakeBack):
        return next(iter(session.history(1, before=edit.revision + 1)), None)
    return session.undoable() if isinstance(edit, edits.Undo) else None


@router.post("/{session}/resume")
def resume(
    request: Request, session: TheSession, workspace: TheWorkspace, supervisor: Name = None
) -> Status:
    """Let the agents go on with a session that was stopped or that failed."""
    workspace.background.resume(session, supervisor=supervisor or default_name(request))
    return workspace.status(session.id)
