"""Saying things of a page of the grid."""


def verdicts(page, **odd):
    """Accepts every claim but those of the entities named, which get these fields."""
    return [
        {"session": c.session, "claim": c.claim, "revision": c.revision, **odd.get(c.entity, {})}
        for c in page.claims
    ]


def label(session, entity):
    return session.memory.claim_of("label", entity)


def to(value):
    return {"op": "rewrite", "value": value}
