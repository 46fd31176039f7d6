"""The dependency graph D of Eq. 1, and the closure Γ of Eq. 13.

An edge needs a shared entity: overlap in time alone would link almost every pair of claims.
"""

from collections.abc import Iterable

import networkx as nx

from .boxes import without_masks
from .claims import Claim
from .kinds import kind_of
from .record import Json
from .state import Memory


def dependency_graph(memory: Memory, around: Iterable[str] | None = None) -> "nx.DiGraph[str]":
    """An edge leads from each premise to the claim that rests on it.

    With `around`, only the part that holds all that depends on those claims.
    """
    graph: nx.DiGraph[str] = nx.DiGraph()
    claims: Iterable[Claim] = memory.claims.values()
    if around is not None:
        entities = {entity for key in around for entity in memory.subjects_of(memory.claims[key])}
        claims = {c.id: c for entity in sorted(entities) for c in memory.claims_on(entity)}.values()
    live = [claim for claim in claims if not memory.is_retired(claim)]
    graph.add_nodes_from(claim.id for claim in live)
    graph.add_edges_from(
        (premise.id, claim.id)
        for claim in live
        for premise in kind_of(claim).premises(memory, claim)
    )
    return graph


def closure(graph: "nx.DiGraph[str]", changed: Iterable[str]) -> set[str]:
    """Eq. 13: the changed claims and those one hop on. A dependant that changes goes on itself."""
    return {key for claim in changed if claim in graph for key in (claim, *graph.successors(claim))}


def dependants(memory: Memory, claim: str) -> int:
    """How many claims rest on this one, directly or not."""
    graph = dependency_graph(memory, around=[claim])
    return len(nx.descendants(graph, claim)) if claim in graph else 0


def changed_claims(before: Memory, after: Memory) -> list[str]:
    """The claims that are new, say something else, or say it of another place or time.

    Confirming or locking one does not change it.
    """
    changed = []
    for key, old, new in _changed_rows(before, after, "claims"):
        if old is None or _meaning(old) != _meaning(new):
            changed.append(key)
    for key, _, _ in _changed_rows(before, after, "relations"):
        changed.append(after.claim_of("rel", key).id)
    for key, old, new in _changed_rows(before, after, "entities"):
        # All evidence about an entity was gathered inside its boxes.
        if old is None or without_masks(old) != without_masks(new):
            changed += [after.claim_of("exist", key).id, after.claim_of("label", key).id]
    return list(dict.fromkeys(changed))


def _meaning(claim: Json) -> tuple[str, str, bool]:
    return claim["about"], claim["value"], claim["status"] == "rejected"


def _changed_rows(before: Memory, after: Memory, table: str) -> list[tuple[str, Json | None, Json]]:
    was, rows = before.stored[table], after.stored[table]
    since = after.entries[len(before.entries) :]
    keys = dict.fromkeys(c[1] for entry in since for c in entry["changes"] if c[0] == table)
    return [(k, was.get(k), rows[k]) for k in keys if k in rows and rows[k] != was.get(k)]
