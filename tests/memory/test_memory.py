import pytest
from hypothesis import given
from hypothesis import strategies as st

from impact_cycle import InputError
from impact_cycle.memory import lexicon
from impact_cycle.memory import operations as ops
from impact_cycle.memory.dependencies import closure, dependency_graph
from impact_cycle.memory.ontology import Ontology, spelt_as_listed
from impact_cycle.memory.projection import scene_graph
from impact_cycle.memory.provenance import TABLES, replay
from impact_cycle.memory.questions import statement
from impact_cycle.memory.scene import Entity, SceneGraph
from tests.support.memories import after, built, examined
from tests.support.scripted import street_graph

HUMAN = "human_supervisor"


def test_a_graph_decomposes_into_the_four_claim_types():
    claims = [(c.type, c.about, c.value) for c in built().claims.values()]
    assert claims[4:] == [
        ("exist", "car", "present"),
        ("label", "car", "car"),
        ("attr", "car", "blue"),
        ("rel", "r1", "ride"),
        ("rel", "r2", "left_of"),
    ]


def test_a_numbered_entity_is_spoken_of_as_an_object():
    memory = built({"entities": [{"id": "1", "label": "dog"}, {"id": "rex", "label": "dog"}]})
    said = [statement(memory, memory.claim_of("label", key)) for key in memory.entities]
    assert said == ["object 1 is a dog", "rex is a dog"]


def test_a_slice_holds_what_is_on_its_frame():
    graph = street_graph()
    del graph["entities"][2]["boxes"][10:]
    whole = SceneGraph.model_validate(graph)
    assert [r.id for r in whole.at(5).relations] == ["r1", "r2"]
    assert [r.id for r in whole.at(20).relations] == ["r1"]
    assert [(e.id, len(e.boxes)) for e in whole.at(20).entities] == [("person", 1), ("bicycle", 1)]


def test_dependencies_need_a_shared_entity_and_relations_a_shared_time():
    graph = street_graph()
    ride = graph["relations"][0] | {"end": 20}
    graph["relations"] = [
        ride,
        ride | {"id": "then", "predicate": "hold", "start": 21, "end": 49},
        ride | {"id": "meanwhile", "predicate": "look_at", "start": 10},
    ]
    edges = dependency_graph(built(graph))
    assert closure(edges, ["c1"]) == {"c1", "c2"}
    assert closure(edges, ["c2"]) == {"c2", "c8", "c9", "c10"}
    assert closure(edges, ["c6"]) == {"c6", "c7"}
    assert closure(edges, ["c8"]) == {"c8", "c10"}
    assert closure(edges, ["c9"]) == {"c9"}


def test_rejecting_an_entity_retires_its_claims_reversibly():
    memory = examined()
    rejected = after(memory, HUMAN, ops.Reject(claim="c3"))
    graph = scene_graph(rejected)
    assert ([e.id for e in graph.entities], graph.relations) == (["person", "car"], ())
    assert [c.id for c in graph.claims if c.status == "rejected"] == ["c3", "c4", "c8", "c9"]
    restored = scene_graph(after(rejected, HUMAN, ops.Accept(claim="c3")))
    assert (restored.entities, restored.relations) == (
        scene_graph(memory).entities,
        scene_graph(memory).relations,
    )


def test_a_rejected_label_or_attribute_leaves_the_graph_and_the_entity_stays():
    memory = after(examined(), HUMAN, ops.Reject(claim="c6"), ops.Reject(claim="c7"))
    car = scene_graph(memory).entities[2]
    assert (car.label, car.attributes, len(car.boxes)) == ("unknown", (), 50)


def test_a_proposal_enters_the_graph_only_when_accepted():
    memory = after(examined(), "global_audit", ops.Propose(entity=Entity(id="rex", label="dog")))
    assert "rex" not in [e.id for e in scene_graph(memory).entities]
    memory = after(memory, HUMAN, ops.Accept(claim=memory.claim_of("exist", "rex").id))
    assert "rex" in [e.id for e in scene_graph(memory).entities]


def test_an_exported_graph_comes_back_with_its_claim_ids_and_what_people_decided():
    memory = after(examined(), HUMAN, ops.Reject(claim="c1"), ops.Rewrite(claim="c6", value="bus"))
    again = built(scene_graph(memory).to_json())
    assert list(again.claims) == list(memory.claims)
    assert [(c.id, c.value) for c in again.claims.values() if c.locked] == [
        ("c1", "present"),
        ("c6", "bus"),
    ]


def test_the_log_of_a_claim_tells_its_story():
    memory = after(examined(), "arbitration", ops.Rewrite(claim="c6", value="bus", reason="big"))
    assert [(e.revision, e.actor, e.operation, e.before, e.after) for e in memory.log("c6")] == [
        (1, "memory_constructor", "initialise", None, "car"),
        (2, "local_grounding", "evidence", "car", "car"),
        (3, "arbitration", "rewrite", "car", "bus"),
    ]
    assert memory.log("c6")[1].evidence.confidence == 0.9


@given(
    st.lists(st.tuples(st.sampled_from([ops.Accept, ops.Reject, ops.Lock]), st.integers(1, 9))),
    st.data(),
)
def test_the_log_replays_to_the_memory_and_a_rollback_to_the_earlier_graph(steps, data):
    history = [built(), examined()]
    for kind, number in steps:
        if not history[-1].is_retired(history[-1].claims[f"c{number}"]):
            history.append(after(history[-1], HUMAN, kind(claim=f"c{number}")))
    earlier = data.draw(st.sampled_from(history))
    memory = after(history[-1], HUMAN, ops.Rollback(revision=earlier.revision))
    assert scene_graph(memory) == scene_graph(earlier)
    assert replay(memory.stored["log"]) == {table: memory.stored[table] for table in TABLES}
    assert scene_graph(after(memory, HUMAN, ops.Undo())) == scene_graph(history[-1])


@pytest.mark.parametrize(
    ("name", "labels", "predicates"), [("coco", 80, 30), ("vidor", 80, 50), ("pvsg", 126, 57)]
)
def test_built_in_ontologies(name, labels, predicates):
    ontology = Ontology.built_in(name)
    assert (len(set(ontology.labels)), len(set(ontology.predicates))) == (labels, predicates)
    assert ontology.attributes["color"]


@pytest.mark.parametrize(
    ("word", "meanings"),
    [
        ("person", [("person",), ("adult", "child", "baby"), ("adult", "child", "baby")]),
        ("Sports_Ball", [("sports ball",), ("ball/sports_ball",), ("ball",)]),
        ("truck", [("truck",), ("bus/truck",), ()]),
    ],
)
def test_a_detectors_word_in_each_ontology(word, meanings):
    names = "coco", "vidor", "pvsg"
    assert [Ontology.built_in(name).labels_meant_by(word) for name in names] == meanings


def test_typed_values_are_matched_loosely_and_typos_named():
    assert spelt_as_listed(" Next To", ["next_to"], "predicates") == "next_to"
    with pytest.raises(InputError, match="did you mean 'bicycle'"):
        spelt_as_listed("bicycel", ["bicycle", "car"], "labels")


def test_the_lexicon_judges_only_what_it_knows():
    ride = lexicon.predicate("riding")
    assert ride.plausible("child", "bike")
    assert not ride.plausible("bicycle", "person")
    assert ride.plausible("robot", "hoverboard")
