"""Look-alikes and answers, from one session to the others."""

import sys

import pytest

from impact_cycle import InputError, Session, Settings, edits, use_models
from impact_cycle.workspace.teaching import mirror
from impact_cycle.workspace.teaching.embedding import is_wanted
from tests.support.scripted import street_graph
from tests.support.yard import Yard, box_of, label, name, save_example


@pytest.fixture
def yard(tmp_path):
    return Yard(tmp_path)


def taught_evidence(session, entity="e0"):
    said = session.memory.evidence_for(label(session, entity).id)
    return [item for item in said if item.source in ("look_alikes", "answers")]


def test_an_early_session_profits_from_later_ones(either_store, yard):
    early = yard.add("forklift as pallet", "pallet")
    assert taught_evidence(early) == []
    yard.add("forklift", "pallet", "forklift")
    late = yard.add("forklift", "pallet as forklift", "pallet")
    assert label(late, "e1").belief < 0.5 < label(late).belief
    taught = yard.workspace.teach(supervisor="ann")
    first = early.questions()[0]
    assert (first.claim, first.options[:3]) == (label(early).id, ("yes", "no", "forklift"))
    assert label(early).value == "pallet" and label(early).belief < 0.5 < label(early, "e1").belief
    (evidence,) = taught_evidence(early)
    assert evidence.model == "own:colours" and taught.version in evidence.reason
    assert [entry.actor for entry in early.log(label(early).id)[-2:]] == [
        "local_grounding",
        "arbitration",
    ]
    assert Session(early.id).memory.stored == early.memory.stored
    assert yard.workspace.teach().sessions_changed == 0
    early.answer(first.id, "forklift")
    early.delete()
    assert len(early.store.execute("SELECT 1 FROM embeddings")) == 6


def test_a_batch_ends_by_telling_its_first_videos(yard):
    for things in [("cone as pallet",), ("cone", "pallet"), ("cone", "pallet")]:
        folder = yard.files(*things)[0].parent
    with yard.workspace.batch(folder, graphs=folder, settings={"backend": "none"}) as batch:
        batch.run()
    assert label(Session(batch.outcomes()[0].session)).belief < 0.5


def test_a_person_outweighs_the_file_and_what_is_locked_stays(yard):
    asked, other = yard.add("cone as pallet", "forklift"), yard.add("cone", "cone as pallet")
    before = yard.wrong(asked)
    name(other, "cone")
    assert yard.wrong(asked) > before
    name(asked, "cone", "e1")  # Against all looks.
    locked = label(asked, "e1"), asked.memory.evidence_for(label(asked, "e1").id)
    yard.workspace.teach()
    assert (label(asked, "e1"), asked.memory.evidence_for(label(asked, "e1").id)) == locked


def test_a_video_that_was_run_twice_does_not_vouch_for_itself(yard):
    yard.add("cone", "pallet")
    once = yard.add("cone as pallet")
    alone = yard.wrong(once)
    graph = once.source.with_suffix(".json")
    yard.workspace.create(once.source, graph=graph, settings=once.settings).run()
    assert yard.wrong(once) == pytest.approx(alone, abs=1e-3)


def test_a_confusion_is_learnt_with_no_model_and_unlearnt_by_an_undo(either_store, tmp_path):
    yard = Yard(tmp_path, embedder=False)
    first, second = (yard.add("forklift", "cone as pallet") for _ in range(2))
    workspace = yard.workspace
    before, version = workspace.queue().first, workspace.teaching.learnt().version
    name(first, "cone", "e1")
    assert workspace.queue(1).first == [(second.id, label(second, "e1").id)]
    assert workspace.teaching.learnt().version != version
    (group,) = workspace.teaching.learnt().groups("pallet")
    assert (group.suggested, [m.session for m in group.members]) == ("cone", [second.id])
    first.apply(edits.Undo())
    assert (workspace.queue().first, workspace.teaching.learnt().version) == (before, version)


def test_what_the_agents_accepted_is_reopened_until_the_answers_are_undone(world, start, yard):
    session = start(street_graph())
    assert label(session, "car").status == "accepted"
    other = yard.add(*["pallet as car"] * 6, *["cone as person"] * 2)
    for place in range(6):
        name(other, "bus", f"e{place}")
    yard.workspace.teach()
    assert label(session, "car").status == "escalated"
    assert label(session, "car").candidates[0] == "bus"
    for _ in range(6):
        other.apply(edits.Undo())
    yard.workspace.teach()
    assert label(session, "car").status == "accepted"


@pytest.mark.parametrize(("look_alikes", "status"), [(1, "accepted"), (6, "escalated")])
def test_one_look_alike_reopens_nothing(world, start, yard, look_alikes, status):
    session = start(street_graph())
    for _ in range(look_alikes):
        yard.add("pallet")
    yard.workspace.teach()
    assert {label(session, thing).status for thing in ("person", "bicycle", "car")} == {
        "accepted",
        status,
    }


def test_a_question_is_brought_up_to_date_before_it_is_lent_and_not_while_in_hand(yard):
    asked = yard.add("cone as pallet", "cone", "forklift")
    other = yard.add("cone", "pallet", "cone")
    assert yard.workspace.queue(1, reviewer="bo").first == [(asked.id, label(asked).id)]
    assert label(asked).candidates[0] == "cone"
    revision = asked.memory.revision
    for entity in ("e0", "e2"):
        name(other, "forklift", entity)
    yard.workspace.queue(1, reviewer="bo")
    assert all(entry.revision <= revision for entry in asked.log(label(asked).id))


def test_a_few_names_name_the_rest_until_they_are_undone(yard):
    shown = yard.add("forklift as unknown", "pallet as unknown")
    rest = yard.add("pallet as unknown", "forklift as Object", "cat as unknown")
    assert "nothing to go by" in yard.workspace.teach().warnings[0]
    name(shown, "forklift")
    name(shown, "pallet", "e1")
    taught = yard.workspace.teach(supervisor="ann")
    assert [e.label for e in rest.graph().entities] == ["pallet", "forklift", "unknown"]
    assert (taught.like_none, [c.named for c in taught.classes]) == (1, [1, 1])
    assert "like none" in label(rest, "e2").reason and not label(rest).locked
    assert "from ann" in label(rest).reason
    shown.apply(edits.Undo())
    yard.workspace.teach()
    assert [e.label for e in rest.graph().entities] == ["unknown", "forklift", "unknown"]


def test_examples_name_a_detectors_label_on_request(either_store, yard, tmp_path):
    session = yard.add("forklift as truck", "cat as truck")
    save_example(tmp_path / "classes" / "forklift" / "1.jpg", "forklift")
    yard.workspace.teach(tmp_path / "classes")
    assert [e.label for e in session.graph().entities] == ["truck", "truck"]
    with pytest.raises(InputError, match="did you mean 'truck'"):
        yard.workspace.teach(rename=["truk"])
    yard.workspace.teach(rename=["Truck"])
    assert [e.label for e in session.graph().entities] == ["forklift", "truck"]
    yard.workspace.teach(forget=["forklift"])
    assert [e.label for e in session.graph().entities] == ["truck", "truck"]


def test_a_vector_is_renewed_with_its_track_and_comes_back_with_an_undo(yard):
    yard.add("cone", "pallet")
    session = yard.add("cone", "pallet")
    before = yard.wrong(session)
    session.apply(edits.SetBox(entity="e0", frame=0, box=box_of(1)))
    assert yard.wrong(session) > 0.5 > before
    embedded = yard.embedder.boxes
    session.apply(edits.Undo())
    assert (yard.wrong(session), yard.embedder.boxes) == (before, embedded)


def test_a_large_store_is_learnt_from_in_a_thread(yard, monkeypatch):
    monkeypatch.setattr(mirror, "MOST_SESSIONS_AT_ONCE", 0)
    monkeypatch.setattr(mirror, "REST", 0)
    session, teaching = yard.add("cone as pallet"), yard.workspace.teaching
    name(session, "cone")
    teaching.at_hand()
    teaching._mirror._thread.join()
    assert len(teaching.at_hand().decisions) == 1
    teaching._mirror._thread.join()


def test_no_model_is_loaded_unasked(world, start, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    session = start(street_graph())
    assert session.store.execute("SELECT 1 FROM embeddings") == []
    assert not is_wanted(session.settings, None)
    for backend in ("none", "openai", "gemini"):
        assert not is_wanted(Settings(backend=backend), None)
    assert is_wanted(Settings(), None) and not is_wanted(Settings(embedder="None"), None)


def test_the_command_tells_what_it_did_and_what_it_cannot_do(yard, cli, tmp_path):
    yard.add("cone as unknown", "cat as unknown")
    save_example(tmp_path / "classes" / "cone" / "1.png", "cone")
    assert "model of your own" in cli("teach").err
    with use_models(yard.models):
        told = cli("teach", tmp_path / "classes", "--supervisor", "ann").out
        assert cli("teach", "--json").json()["teachers"] == {"ann": 1}
        assert cli("teach", tmp_path / "nowhere").code == 2
    assert "1 track(s) are like none" in told and "finds no new object" in told
