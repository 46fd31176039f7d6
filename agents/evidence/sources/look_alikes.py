"""What the rest of the store says of a label: its look-alikes, and people's corrections.

The other sources need only their own session. This one is heard once the agents are done, and again
whenever the store has learnt something else.
"""

from collections.abc import Iterator

from scipy.special import expit

from ....contracts.authority import Verifier
from ....memory import lexicon
from ....memory.claims import Claim, Evidence
from ....memory.errors import listed
from ...learning.labels import OTHER
from ...learning.learnt import Learnt
from ..recording import evidence

LIKE_NONE = "it is like none of the known classes"


def on_label(role: Verifier, learnt: Learnt, at: int, claim: Claim) -> Evidence:
    """`at` is the claim's place in what was learnt."""
    labels, wrong = learnt.labels, float(learnt.wrong[at])
    rivals = learnt.rivals(at)
    if labels.nameless[at] and (like := labels.names[labels.like[at]]) not in ("", claim.value):
        rivals = {like: float(expit(learnt.odds[at]))} | rivals
    said = "; ".join(_reasons(learnt, at))
    return evidence(
        role,
        claim,
        1 - wrong if said else None,
        f"{said or 'nothing that was learnt speaks of it any more'} (lessons {learnt.version})",
        rivals if said else None,
        source="look_alikes" if labels.seen[at] else "answers",
        model=learnt.embedder if labels.seen[at] else None,
    )


def _reasons(learnt: Learnt, at: int) -> Iterator[str]:
    labels, value = learnt.labels, learnt.claims[at].value
    if labels.gallery and labels.seen[at]:
        if labels.like[at] == OTHER:
            yield LIKE_NONE
        else:
            like, count = labels.names[labels.like[at]], labels.gallery.counts[labels.like[at]]
            teachers = [name.removeprefix("human:") for name in labels.teachers.get(like, [])]
            vouched = f", {len(teachers)} of them from {listed(sorted(set(teachers)))}"
            thing = lexicon.with_article(like)
            yield f"it looks like {thing}, going by {count} example(s){vouched * bool(teachers)}"
    if not labels.nameless[at] and labels.was_corrected(value):
        found = dict(labels.corrections(value))
        answers, upheld = sum(found.values()), found.pop(value, 0)
        if answers > upheld:
            mostly = max(found, key=found.__getitem__)
            to = f", {found[mostly]} of them to {lexicon.spoken(mostly)}" * bool(mostly)
            yield f"people corrected {answers - upheld} of {answers} such labels{to}"
        else:
            yield "people have corrected other labels to this one"
