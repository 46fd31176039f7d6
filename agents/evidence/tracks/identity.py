"""Who is who: ids that jump or are swapped, and objects that have two ids."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from ....memory.footage import Footage
from ....memory.sampling import Span
from .constraints import Constraints
from .cuts import Cuts
from .duplicates import Duplicates
from .findings import Answered, Finding, lesson
from .links import Links
from .looks import Vectors
from .paths import Path
from .questions import Questions
from .sides import Witnessed
from .table import BoxTable
from .weights import fitted

LIKELY_TWINS = 0.15
WORTH_ASKING = {0: 0.3, 2: 0.04}
"""By how many errors the answers have shown so far, the least chance for which a person is asked.

So a clean file gets few questions, and a file with errors is searched more closely.
"""


def identity_findings(
    paths: Sequence[Path],
    colours: Vectors,
    answered: Sequence[Answered],
    footage: Footage,
    span: Span | None = None,
) -> list[Finding]:
    """The most useful first. No two of them offer the same pair of pieces."""
    if not paths:
        return []
    weights = fitted()
    table = BoxTable(paths, footage, span)
    known, said = Witnessed(table, colours), Constraints(table, answered)
    links = Links(known, Cuts(known, said, weights), said, weights)
    errors = sum(earlier.was_error for earlier in answered if earlier.kind == "identity")
    least = float(np.interp(errors, list(WORTH_ASKING), list(WORTH_ASKING.values())))
    twins = (
        found for found in Duplicates(known, said).findings(weights) if found.chance >= LIKELY_TWINS
    )
    found = [*Questions(table, links).findings(least), *twins]
    shifts = {check: lesson(check, answered) for check in {finding.check for finding in found}}
    found = [_shifted(finding, shifts[finding.check]) for finding in found]
    return sorted(found, key=lambda finding: -finding.priority)


def _shifted(finding: Finding, log_odds: float) -> Finding:
    before = finding.chance
    after = float(expit(logit(before) + log_odds))
    wrong, right = after / before, (1 - after) / (1 - before)
    outcomes = {
        answer: replace(outcome, chance=outcome.chance * (wrong if outcome.repair else right))
        for answer, outcome in finding.outcomes.items()
    }
    return replace(finding, outcomes=outcomes)
