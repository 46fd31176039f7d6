"""A graph that was exported before keeps its claims' ids, and what people decided."""

import re

from ..claims import UNKNOWN_LABEL, Claim
from ..draft import Draft
from ..record import Json
from ..scene import ClaimSummary, SceneGraph

Key = tuple[str, str, str | None, str]


def _key(claim: Json) -> Key:
    return claim["type_"], claim["about"], claim.get("name"), claim["value"]


def add_claims(draft: Draft, graph: SceneGraph, standing: list[Json], rejected: list[Json]) -> None:
    """`standing` and `rejected` are the claims that those parts of the graph come to."""
    exported: dict[tuple[bool, Key], ClaimSummary] = {
        (c.status == "rejected", (c.type, c.about, c.name, c.value)): c
        for c in graph.claims
        if c.id not in draft.claims
    }
    if draft.rules >= 2:
        standing, rejected = _with_refused_values(draft, graph, standing, rejected)
    pairs = [
        (exported.pop((gone, _key(claim)), None), claim)
        for gone, claims in ((False, standing), (True, rejected))
        for claim in claims
    ]
    # Known ids first, so that no new id takes one of them.
    pairs.sort(key=lambda pair: pair[0] is None)
    if draft.rules >= 2:
        _reserve_ids(draft, graph)
        place = {claim.id: at for at, claim in enumerate(graph.claims)}
        pairs.sort(key=lambda pair: place[pair[0].id] if pair[0] else len(place))
    for known, claim in pairs:
        draft.add_claim(known=known, **claim)
    if draft.rules >= 2:
        _add_answered_doubts(draft, graph)


def _with_refused_values(
    draft: Draft, graph: SceneGraph, standing: list[Json], rejected: list[Json]
) -> tuple[list[Json], list[Json]]:
    """A rejected label or attribute is in no entity, and only among the claims."""
    starts = {c["about"]: c["start"] for c in standing + rejected if c["type_"] == "exist"}
    said = set(map(_key, standing + rejected))
    refused = [
        {"type_": c.type, "about": c.about, "name": c.name, "value": c.value, "start": start}
        for c in graph.claims
        if c.status == "rejected" and c.type in ("label", "attr")
        if (start := starts.get(c.about)) is not None
        and (c.type, c.about, c.name, c.value) not in said
        # A label that the user has typed in since wins.
        and (c.type == "attr" or ("label", c.about, None, UNKNOWN_LABEL) in said)
    ]
    nameless = {
        ("label", c["about"], None, UNKNOWN_LABEL) for c in refused if c["type_"] == "label"
    }
    standing, rejected = ([c for c in cs if _key(c) not in nameless] for cs in (standing, rejected))
    return standing, rejected + refused


def _reserve_ids(draft: Draft, graph: SceneGraph) -> None:
    """Also those of claims and entities that the file no longer holds."""
    serials = draft.stored["serials"]
    for key in (key for claim in graph.claims for key in (claim.id, claim.about)):
        if found := re.fullmatch(r"([cer])([0-9]{1,15})", key):
            serials[found[1]] = max(serials.get(found[1], 0), int(found[2]))


def _add_answered_doubts(draft: Draft, graph: SceneGraph) -> None:
    """So that none is asked again. Their repairs are in the graph already."""
    for known in graph.claims:
        entities = {seen.entity for seen in known.sightings if seen.entity}
        if known.sightings and known.locked and entities <= draft.entities.keys():
            row = known.model_dump(exclude={"own_status"}, exclude_none=True)
            draft.put("claims", known.id, Claim.model_validate(row).to_json())
