"""A hosted model's look at the doubts that geometry, the pixels and the detector leave open."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ....backends.asker import Asker
from ....backends.protocols import Answer, Probe
from ....memory import lexicon
from ....memory.questions import noun
from ....memory.state import Memory
from ....prompts import prompt
from ....video.pictures import View
from .constraints import option
from .findings import AddTrack, Finding

TASK = "Asking the hosted model about tracks"
BEYOND_DOUBT = 0.9
"""From this chance of an error on, a look would tell the person nothing."""
MOST_LOOKS = 40
"""For one check of one sweep, the most urgent first."""
TRUSTED = 0.9
"""No hosted model was measured on these questions, so none is believed further."""
DISMISSED = 0.1
"""A doubt that the model brings down to below this chance is not asked."""


def with_second_look(memory: Memory, asker: Asker, found: Sequence[Finding]) -> list[Finding]:
    in_doubt = [at for at, finding in enumerate(found) if finding.chance < BEYOND_DOUBT]
    urgent = sorted(in_doubt, key=lambda at: -found[at].priority)[:MOST_LOOKS]
    probes = {at: _probes(memory, found[at]) for at in urgent}
    if not probes:
        return list(found)
    answers = asker.ask([probe for own in probes.values() for probe in own.values()], TASK)
    kept = []
    for at, before in enumerate(found):
        after = _told(before, {key: answers[probe] for key, probe in probes.get(at, {}).items()})
        if after.chance >= min(before.chance, DISMISSED):
            kept.append(after)
    return kept


def _probes(memory: Memory, finding: Finding) -> dict[str, Probe]:
    """By the answer that a "yes" of the model's speaks for. It is shown what a person is."""
    first, *candidates = (View(seen.frame, (seen.box,), "wide") for seen in finding.sightings)
    question = prompt(f"doubt_{finding.kind}")
    thing = (lexicon.with_article(_noun(memory, finding)),)
    views: list[tuple[View, ...]] = [(first, other) for other in candidates] or [(first,)]
    probes = {option(at): Probe(own, question, thing, "each") for at, own in enumerate(views)}
    # Nothing is paid for a further candidate that not even a sure "yes" would put first.
    least = max(outcome.chance for outcome in finding.outcomes.values()) * (1 - TRUSTED) / TRUSTED
    return {
        key: probe
        for key, probe in probes.items()
        if key == option(0) or finding.outcomes[key].chance > least
    }


def _noun(memory: Memory, finding: Finding) -> str:
    edit = next(outcome.repair[0] for outcome in finding.outcomes.values() if outcome.repair)
    if isinstance(edit, AddTrack):
        return lexicon.spoken(edit.label)
    return noun(memory, finding.sightings[0].entity or edit.entity)


def _told(finding: Finding, answers: Mapping[str, Answer]) -> Finding:
    """By Bayes' rule. A probe that failed, or that the model could not tell, changes nothing."""
    said = {key: chance for key, answer in answers.items() for chance in answer.scores.values()}
    if not said:
        return finding
    weights = {key: outcome.chance for key, outcome in finding.outcomes.items()}
    for key, chance in said.items():
        believed = min(max(chance, 1 - TRUSTED), TRUSTED)
        weights[key] *= believed / (1 - believed)
    outcomes = {
        key: replace(outcome, chance=weights[key] / sum(weights.values()))
        for key, outcome in finding.outcomes.items()
    }
    words = ", ".join(f"“{key}” {chance:.0%}" for key, chance in said.items())
    reason = f"{finding.reason}; the hosted model gives {words}"
    return replace(finding, outcomes=outcomes, reason=reason)
