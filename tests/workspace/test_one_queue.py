"""Several reviewers on one queue."""

import threading

import pytest

from impact_cycle import Workspace
from impact_cycle.workspace import loans
from tests.support.scripted import street_graph


@pytest.fixture
def two(either_store, start):
    return [start(street_graph(), backend="none") for _ in range(2)]


def test_reviewers_who_answer_at_once_are_never_refused(two):
    answered, failures = {"ana": [], "bo": [], "cy": []}, []

    def review(name):
        workspace = Workspace()
        try:
            while lent := workspace.queue(2, reviewer=name).first:
                session = workspace.session(lent[0].session)
                edit = {"op": "answer", "question": f"q-{lent[0].claim}", "value": "yes"}
                session.record(edit, supervisor=name)
                answered[name].append(lent[0])
        except Exception as error:
            failures.append(error)

    threads = [threading.Thread(target=review, args=(name,)) for name in answered]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    everything = [asked for own in answered.values() for asked in own]
    assert (failures, len(everything), len(set(everything))) == ([], 18, 18)


def test_a_loan_lasts_until_it_is_skipped_given_back_or_lapses(two, monkeypatch):
    ana, bo = Workspace(), Workspace()
    best = ana.queue(3).first
    assert ana.queue(3, reviewer="ana").first == best
    other = bo.queue(3, reviewer="bo", first=best[0])
    assert not set(other.first) & set(best) and (other.total, other.with_others) == (18, 3)
    assert ana.queue(3, reviewer="ana").first == best

    assert best[0] not in ana.queue(3, reviewer="ana", skipped=best[:1]).first
    assert bo.queue(3, reviewer="bo", first=best[0]).first[0] == best[0]
    ana.give_back("ana")
    assert bo.queue(3, reviewer="bo").with_others == 0

    assert ana.queue(3, reviewer="ana").with_others == 3
    now = loans.time.time()
    monkeypatch.setattr(loans.time, "time", lambda: now + loans.LOAN_SECONDS + 1)
    assert ana.queue(3, reviewer="ana").first == best


def test_two_reviewers_of_one_video_are_asked_about_different_objects(waiting):
    def objects(reviewer):
        lent = Workspace().queue(1, reviewer=reviewer, session=waiting.id[:8]).first
        return set(waiting.memory.subjects_of(waiting.memory.claims[lent[0].claim]))

    first, second, third = map(objects, ["ana", "bo", "cy"])
    assert len(first | second | third) == len(first) + len(second) + len(third) == 3


def test_what_was_answered_is_not_lent_while_the_agents_work(waiting):
    workspace = Workspace()
    (answered,) = workspace.queue(1, reviewer="ana").first
    with waiting.store.lock(waiting.id, "work"):
        waiting.record({"op": "accept", "claim": answered.claim})
        lent = [
            asked for name in ("bo", "ana") for asked in workspace.queue(4, reviewer=name).first
        ]
    assert answered not in lent and len(set(lent)) == 8
