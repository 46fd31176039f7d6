"""The agents together, on the scripted street."""

import pytest

from impact_cycle import BackendError, ConflictError, InputError, Session
from impact_cycle.backends.protocols import Answer, Detection
from impact_cycle.contracts.authority import VERIFIERS
from tests.support.scripted import DETR, draw, street, street_graph, write_video


def triples(graph):
    labels = {entity.id: entity.label for entity in graph.entities}
    return {(labels[r.subject], r.predicate, labels[r.object]) for r in graph.relations}


def test_the_constructor_builds_the_street_and_all_three_verifiers_check_it(world, start):
    session = start()
    graph = session.graph()
    assert sorted((e.label, len(e.boxes)) for e in graph.entities) == [
        ("bicycle", 50),
        ("car", 50),
        ("person", 50),
    ]
    ride = next(r for r in graph.relations if r.predicate == "ride")
    assert ("person", "ride", "bicycle") in triples(graph)
    assert (ride.start, ride.end) == (0, 49)
    assert {claim.type for claim in graph.claims} == {"exist", "label", "attr", "rel"}
    assert {entry.actor for entry in session.log() if entry.evidence} == set(VERIFIERS)
    assert session.status().state == "done"
    assert {claim.status for claim in graph.claims} == {"accepted"}


def test_every_revision_names_its_model_and_checkpoint(world, start):
    session = start(street_graph())
    with session.store.checkpointer() as saver:
        stored = {
            c.checkpoint["id"] for c in saver.list({"configurable": {"thread_id": session.id}})
        }
    assert {entry.checkpoint for entry in session.log()} <= stored
    assert all("scripted model" in entry.model for entry in session.log() if entry.evidence)


def test_a_detectors_word_is_refined_within_the_ontology(world, start):
    assert "bike" in {entity.label for entity in start(ontology="pvsg").graph().entities}


def test_doubtful_tiny_and_doubled_detections_are_dropped(world, start):
    world.detector.phantoms = [
        Detection(label="dog", score=0.2, box=(150, 5, 200, 40)),
        Detection(label="dog", score=0.99, box=(150, 5, 153, 8)),
        Detection(label="car", score=0.9, box=(232, 102, 312, 160)),
        Detection(label="N/A", score=0.99, box=(150, 5, 200, 40)),
    ]
    assert len(start().memory.entities) == 3


def test_overlap_alone_does_not_match_across_a_cut(world, start, tmp_path):
    box = (100, 50, 200, 150)
    pictures = [draw({"car": box}, 40)] * 20 + [draw({"bicycle": box}, 230)] * 20
    world.detector.mistakes = {"bicycle": "car"}
    assert len(start(video=write_video(tmp_path / "cut.mp4", pictures)).memory.entities) == 2


def test_an_entity_and_its_relation_continue_across_windows(world, start):
    graph = start(method={"window_seconds": 1.0}).graph()
    assert len(graph.entities) == 3
    assert [(r.start, r.end) for r in graph.relations if r.predicate == "ride"] == [(0, 49)]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_wrong_label_is_rewritten_and_keeps_its_claim(world, start, preset):
    session = start(street_graph(car="bus"), preset=preset)
    (rewrite,) = [entry for entry in session.log() if entry.operation == "rewrite"]
    assert (rewrite.actor, rewrite.claim, rewrite.before, rewrite.after) == (
        "arbitration",
        "c6",
        "bus",
        "car",
    )
    assert [entity.label for entity in session.graph().entities] == ["person", "bicycle", "car"]
    assert "What color is the car?" in [probe.question for probe in world.model.asked]


def test_a_users_word_for_the_same_thing_is_not_rewritten(world, start):
    assert start(street_graph(person="Man")).graph().entities[0].label == "Man"


def test_a_phantom_and_wrong_relations_go(world, start):
    graph = street_graph()
    graph["entities"].append(
        {"id": "x", "label": "dog", "boxes": [{"frame": 25, "box": [150, 5, 200, 40]}]}
    )
    graph["relations"][1]["predicate"] = "right_of"
    graph["relations"].append(
        graph["relations"][0] | {"id": "r3", "subject": "bicycle", "object": "person"}
    )
    found = start(graph).graph()
    assert [entity.id for entity in found.entities] == ["person", "bicycle", "car"]
    assert triples(found) == {("person", "ride", "bicycle"), ("bicycle", "left_of", "car")}


def test_a_small_given_object_that_no_model_sees_is_asked_about(world, start):
    graph = street_graph()
    graph["entities"].append(
        {"id": "x", "label": "dog", "boxes": [{"frame": 25, "box": [150, 5, 170, 25]}]}
    )
    assert start(graph).memory.claim_of("exist", "x").status == "escalated"


def test_the_follow_up_depends_on_the_first_answer(world, start):
    start(street_graph(car="bus"), method={"temporal_probes": 9})
    (follow_up,) = [probe for probe in world.model.asked if "left it open" in probe.context]
    assert follow_up.options == ("bus", "car", "none of these")


def test_the_caption_is_made_from_pictures_alone_and_then_used(world, start):
    start(street_graph(car="bus"))
    (caption,) = [probe for probe in world.model.asked if probe.kind == "text"]
    assert "bus" not in repr(caption) and len(caption.views) == 3
    assert any("A person rides a bicycle" in probe.context for probe in world.model.asked)


def test_only_a_dispute_is_asked_again_and_with_a_new_view(world, start):
    world.model.unsure_of = {"car"}
    session = start(street_graph())
    local = [e.evidence for e in session.log() if e.actor == "local_grounding" and e.evidence]
    assert {item.claim for item in local if item.round == 2} == {"c5", "c6", "c7"}
    assert len({item.frames for item in local if item.claim == "c6"}) == 2
    assert {question.claim for question in session.questions()} == {"c5", "c6", "c7"}


def test_a_claim_outside_the_budget_stays_unverified(world, start):
    method = {"local_probes": 1, "verifiers": ["local_grounding"]}
    session = start(street_graph(), method=method)
    assert session.status().claims["unverified"] > 0
    for claim in session.memory.claims.values():
        assert (claim.status == "unverified") == (not session.memory.evidence_for(claim.id))


def test_an_answer_that_changes_a_claim_reverifies_its_closure_and_nothing_else(world, start):
    world.model.unsure_of = {"car"}
    session = start(street_graph(car="bus"))
    before = session.status()
    session.answer("q-c6", "car", supervisor="qa")
    since = [entry for entry in session.log() if entry.revision > before.revision]
    assert (since[0].actor, since[0].before, since[0].after) == ("human:qa", "bus", "car")
    assert {entry.claim for entry in since[1:] if entry.claim} == {"c7", "c9"}
    assert {entry.actor for entry in since} >= {"local_grounding", "arbitration"}
    assert 0 < session.status().probes - before.probes < before.probes / 2


@pytest.mark.parametrize(("question", "value", "left"), [("q-c6", "yes", 2), ("q-c5", "no", 0)])
def test_confirming_a_claim_or_rejecting_an_entity_calls_no_model(
    world, start, question, value, left
):
    world.model.unsure_of = {"car"}
    session = start(street_graph())
    before = session.status()
    status = session.answer(question, value)
    assert (status.probes, status.model_calls, status.questions) == (
        before.probes,
        before.model_calls,
        left,
    )


def test_questions_can_be_answered_in_any_order(waiting):
    questions = waiting.questions()
    assert len(questions) == 9
    for question in reversed(questions):
        status = waiting.answer(question.id, " Yes ")
    assert (status.state, status.claims["accepted"], status.model_calls) == ("done", 9, 0)


def test_the_queue_puts_what_much_depends_on_first(waiting):
    claims = [question.claim for question in waiting.questions()]
    assert claims.index("c4") < claims.index("c2") < claims.index("c7")


@pytest.mark.parametrize(
    ("question", "value", "error", "message"),
    [
        ("q-c6", "maybe", InputError, "choose from yes, no, bicycle"),
        ("q-c6", "", InputError, "not an answer"),
        ("q-c99", "yes", InputError, "no question"),
        ("q-c3", "no", ConflictError, "already answered"),
        ("q-c8", "yes", ConflictError, "was rejected"),
    ],
)
def test_a_bad_answer_is_refused_and_harms_nothing(waiting, question, value, error, message):
    waiting.answer("q-c3", "no")
    before = waiting.memory.stored
    with pytest.raises(error, match=message):
        waiting.answer(question, value)
    assert Session(waiting.id).memory.stored == before
    assert waiting.answer("q-c1", "yes").claims["accepted"] == 1


def test_a_video_with_nothing_in_it_ends_as_an_empty_graph(world, start, tmp_path):
    session = start(video=write_video(tmp_path / "empty.mp4", [draw({})] * 30))
    assert (session.status().state, session.graph().entities) == ("done", ())


def test_a_picture_is_a_one_frame_video(world, start, tmp_path):
    from impact_cycle.video.pictures import to_jpeg

    (tmp_path / "street.jpg").write_bytes(to_jpeg(draw(street(0))))
    graph = start(video=tmp_path / "street.jpg").graph()
    assert (graph.video.frames, len(graph.entities)) == (1, 3)


def test_a_second_run_is_served_from_the_cache(world, start):
    first, second = start(), start()
    assert second.graph() == first.graph()
    assert (second.status().model_calls, second.status().probes) == (0, first.status().probes)


def test_a_failed_probe_is_retried_and_then_invalid_but_never_an_abstention(world, start):
    world.model.before_call = lambda p: Answer(failure="garbled") if "color" in p.question else None
    session = start(street_graph(), method={"rounds": 1, "verifiers": ["local_grounding"]})
    (item,) = session.memory.evidence_for("c7")
    assert (item.valid, item.confidence, item.reason) == (False, 0, "the probe failed: garbled")
    assert sum("color" in probe.question for probe in world.model.asked) == 2
    assert [question.claim for question in session.questions()] == ["c7"]


def test_an_unusable_backend_fails_the_run_which_resumes(world, street_video):
    def fail_late(probe):
        if len(world.model.asked) > 8:
            raise BackendError("the model is gone")

    world.model.before_call = fail_late
    session = Session.create(street_video)
    with pytest.raises(BackendError):
        session.run()
    assert (session.status().state, session.status().error) == ("failed", "the model is gone")
    world.model.before_call = lambda probe: None
    assert (session.resume().state, session.status().error) == ("done", None)
    assert len(world.model.asked) == len(set(world.model.asked))


@pytest.fixture
def detr(world):
    """The scripted detector, trusted as the default one is."""
    world.detector.profile = DETR
    return world


def looked_at(world):
    return {
        view.subjects
        for probe in world.model.asked
        for view in probe.views
        if "color" not in probe.question
    }


def test_the_detector_spares_a_close_look_at_what_it_confirms_and_corrects_the_rest(detr, start):
    session = start(street_graph(car="bus") | {"relations": []}, method={"temporal_probes": 0})
    assert [entity.label for entity in session.graph().entities] == ["person", "bicycle", "car"]
    assert looked_at(detr) == {(), (street(0)["car"],)}
    assert session.status().state == "done"


def test_the_detector_has_no_say_on_a_label_that_it_does_not_know(detr, start):
    session = start(street_graph(car="hovercraft"))
    assert "detector" not in {item.source for item in session.memory.evidence_for("c6")}


def test_a_weak_detection_is_listed_and_judged_without_a_close_look(detr, start):
    detr.detector.phantoms = [Detection(label="dog", score=0.6, box=(150, 5, 200, 40))]
    session = start()
    (dog,) = (entity for entity in session.graph().entities if entity.label == "dog")
    assert session.memory.claim_of("exist", dog.id).status == "escalated"
    assert ((150, 5, 200, 40),) not in looked_at(detr)


def test_the_audit_tells_of_a_doubtful_detection_on_a_second_keyframe(detr, start, tmp_path):
    film = write_video(tmp_path / "street.mp4", (draw(street(frame)) for frame in range(50)))
    memory = start(video=film).memory
    found = {
        memory.label_of(claim.about): item.reason
        for claim in memory.claims.values()
        for item in memory.evidence_for(claim.id)
        if item.source == "recheck"
    }
    assert found["car"] == "found again on another keyframe: 95%"


@pytest.mark.parametrize(("settled_at", "followed"), [(0.9, False), (0.99, True)])
def test_no_first_dialogue_is_spent_on_a_settled_detection(detr, start, settled_at, followed):
    memory = start(method={"settled_at": settled_at}).memory
    types = {
        claim.type
        for claim in memory.claims.values()
        for item in memory.evidence_for(claim.id)
        if (item.role, item.round) == ("temporal_consistency", 1)
    }
    assert "rel" in types
    assert ("label" in types) == followed


def test_a_relation_is_not_rejected_under_a_doubtful_label(world, start):
    session = start(
        street_graph(person="bench"), method={"rewrite_at": 1, "reject_at": 0.84, "accept_at": 1}
    )
    assert session.memory.claims["c2"].status == "escalated"
    assert session.memory.claims["c8"].status != "rejected"


def test_an_object_for_which_the_detector_changes_its_word_is_one_and_the_model_names_it(
    detr, start
):
    words, detect = iter(["motorcycle", "skateboard", "motorcycle"]), detr.detector.detect

    def fickle(picture, labels):
        detr.detector.mistakes = {"bicycle": next(words)}
        return detect(picture, labels)

    detr.detector.detect = fickle
    graph = start().graph()
    assert sorted(entity.label for entity in graph.entities) == ["bicycle", "car", "person"]
    assert ("person", "ride", "bicycle") in triples(graph)
