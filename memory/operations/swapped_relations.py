"""What becomes of two entities' relations when they exchange their boxes."""

from ..draft import Draft


def follow_swap(draft: Draft, pair: tuple[str, str], frame: int) -> None:
    """A relation goes with the boxes that it was said of. Where there were none, it stays.

    To be called before the boxes are exchanged.
    """
    taker = dict(zip(pair, pair[::-1], strict=True))
    for link in {link.id: link for key in pair for link in draft.relations_of(key)}.values():
        start, ends = max(link.start, frame), {"subject": link.subject, "object": link.object}
        moved = {
            role: taker[key]
            for role, key in ends.items()
            if key in taker and draft.entities[key].boxes_between(start, link.end)
        }
        if link.end < frame or not moved or len({*(ends | moved).values()}) == 1:
            continue
        if link.start >= frame:
            draft.update("relations", link.id, **moved)
        else:
            draft.copy_relation(link.id, frame, **moved)
            draft.update("relations", link.id, end=frame - 1)
