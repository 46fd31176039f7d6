"""From the chance that a source gives a claim to the tuple (a, δ, s) of Eq. 6."""

from collections.abc import Mapping

from ...memory.claims import Claim, Evidence, Source, Taught, Verdict

DECISIVE = 0.2
"""How far from an even chance an answer must be to count as a verdict."""


def evidence(
    role: str,
    claim: Claim,
    support: float | None,
    reason: str,
    alternatives: Mapping[str, float] | None = None,
    frames: tuple[int, ...] = (),
    source: Source | Taught = "model",
    model: str | None = None,
    valid: bool = True,
) -> Evidence:
    verdict: Verdict = 0
    confidence = float(valid)
    if support is not None:
        lean = support - 0.5
        verdict = 0 if abs(lean) < DECISIVE / 2 else 1 if lean > 0 else -1
        confidence = 0.5 + abs(lean) if verdict else 1 - 2 * abs(lean)
    return Evidence(
        role=role,
        claim=claim.id,
        value=claim.value,
        round=claim.due,
        verdict=verdict,
        confidence=round(confidence, 4),
        support=None if support is None else round(support, 4),
        alternatives={v: round(p, 4) for v, p in (alternatives or {}).items() if p >= 0.001},
        reason=reason,
        frames=frames,
        source=source,
        model=model,
        valid=valid,
    )
