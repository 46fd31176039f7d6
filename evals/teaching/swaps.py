"""A fifth of the labels are swapped within their group. Are those the ones in doubt?"""

from collections.abc import Callable, Mapping
from random import Random

from ...memory.ontology import Ontology
from ...memory.questions import question_for
from ...workspace import edits
from ..metrics import auc
from .data_set import Filled, Track, nonsense

SUPERVISOR = "simulated"


def swapped(truth: Mapping[Track, str], ontology: Ontology, random: Random) -> dict[Track, str]:
    """Only for another class of the data set, since a lone label would give itself away."""
    present = set(truth.values())
    choices = {
        track: others
        for track, label in truth.items()
        if (others := [c for c in ontology.group_of(label) if c != label and c in present])
    }
    spoilt = random.sample(list(choices), min(len(truth) // 5, len(choices)))
    return {**truth, **{track: random.choice(choices[track]) for track in spoilt}}


def measure(
    fill: Callable[[Mapping[Track, str]], Filled],
    truth: Mapping[Track, str],
    ontology: Ontology,
    random: Random,
    embedder: str | None,
) -> dict[str, float]:
    """From the beliefs that `teach` leaves in the sessions, and then from the one queue."""
    given = swapped(truth, ontology, random)
    filled = fill({track: nonsense(label) for track, label in given.items()})
    filled.workspace.teach(embedder=embedder, supervisor=SUPERVISOR)
    beliefs, offered = {}, {}
    for track in truth:
        memory = filled.workspace.session(filled.sessions[track[0]]).memory
        claim = memory.claim_of("label", track[1])
        beliefs[track] = claim.belief
        offered[track] = question_for(memory, claim).options[2:3] == (nonsense(truth[track]),)
    wrong = [track for track in truth if given[track] != truth[track]]
    spoilt = {truth[track] for track in wrong}
    scored = {track: (beliefs[track], given[track] == truth[track]) for track in truth}
    first = sorted(truth, key=beliefs.__getitem__)[: len(wrong)]
    return {
        "labels": len(truth),
        "classes": len(set(truth.values())),
        "wrong labels": len(wrong),
        "AUC": auc(list(scored.values())),
        "AUC in the classes that had swaps": auc([scored[t] for t in truth if truth[t] in spoilt]),
        "right label offered first": sum(offered[track] for track in wrong) / len(wrong),
        "found in as many questions, in a fixed order": len({*first} & {*wrong}) / len(wrong),
    } | _answering(filled, truth, wrong)


def _answering(filled: Filled, truth: Mapping[Track, str], wrong: list[Track]) -> dict[str, float]:
    """A person who is always right answers as many questions as there are wrong labels."""
    workspace, found = filled.workspace, 0
    cases = {session: at for at, session in filled.sessions.items()}
    for _ in wrong:
        workspace.teaching.learnt(fresh=True)
        ((id, key),) = workspace.queue(1).first
        claim = (session := workspace.session(id)).memory.claims[key]
        true = nonsense(truth[cases[id], claim.about])
        if claim.type == "label" and claim.value != true:
            session.apply(edits.Rewrite(claim=key, value=true, new=True), supervisor=SUPERVISOR)
            found += 1
        else:
            session.apply(edits.Accept(claim=key), supervisor=SUPERVISOR)
    workspace.teach(supervisor=SUPERVISOR)
    labels = {t: workspace.session(filled.key(t)[0]).memory.claim_of("label", t[1]) for t in truth}
    settled = [t for t, claim in labels.items() if claim.status == "accepted" and not claim.locked]
    return {
        "found in as many questions, ranked anew": found / len(wrong),
        "then settled by look-alikes": len(settled),
        "of them wrong": len({*settled} & {*wrong}),
    }
