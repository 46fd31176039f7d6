"""The dependency graph D of Eq. 1, and the closure Γ of Eq. 13.

An edge needs a shared entity: overlap in time alone would link almost every pair of claims.
"""

from collections.abc import Iterable
from itertools import permutations

import networkx as nx

from .scene import Link
from .state import Memory


def dependency_graph(memory: Memory) -> "nx.DiGraph[str]":
    """Existence → label → attributes and relations; and relations of one pair and time."""
    graph: nx.DiGraph[str] = nx.DiGraph()
    live = [claim for claim in memory.claims.values() if not memory.is_retired(claim)]
    graph.add_nodes_from(claim.id for claim in live)
    by_ends: dict[frozenset[str], list[tuple[str, Link]]] = {}
    for claim in live:
        if claim.type != "exist":
            for entity in memory.subjects_of(claim):
                parent = memory.claim_of("exist" if claim.type == "label" else "label", entity)
                graph.add_edge(parent.id, claim.id)
        if claim.type == "rel":
            ends = frozenset(memory.subjects_of(claim))
            by_ends.setdefault(ends, []).append((claim.id, memory.relations[claim.about]))
    for relations in by_ends.values():
        graph.add_edges_from(
            (a, b) for (a, x), (b, y) in permutations(relations, 2) if x.overlaps(y)
        )
    return graph


def closure(graph: "nx.DiGraph[str]", changed: Iterable[str]) -> set[str]:
    """Eq. 13: the changed claims and those one hop on. A dependant that changes goes on itself."""
    return {key for claim in changed if claim in graph for key in (claim, *graph.successors(claim))}


def dependants(graph: "nx.DiGraph[str]", claim: str) -> int:
    """How many claims rest on this one, directly or not."""
    return len(nx.descendants(graph, claim)) if claim in graph else 0


def changed_claims(before: Memory, after: Memory) -> list[str]:
    """The claims that now say something else. Confirming or locking one does not change it."""
    was = before.stored["claims"]
    return [
        key
        for key, row in after.stored["claims"].items()
        if key in was
        and row is not was[key]
        and (
            row["value"] != was[key]["value"]
            or (row["status"] == "rejected") != (was[key]["status"] == "rejected")
        )
    ]
