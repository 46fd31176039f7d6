"""The supervisor's powers, through `Session` and the command line."""

import pytest

from impact_cycle import ConflictError, InputError, Session, Settings
from impact_cycle.graph_flow import edits
from impact_cycle.graph_flow.edit_operations import operations_for, parse_edit
from impact_cycle.graph_flow.graph import figure_1
from impact_cycle.graph_flow.nodes import Nodes
from impact_cycle.memory.operations import Schedule
from impact_cycle.memory.projection import scene_graph
from impact_cycle.workspace.conflicts import Seen
from tests.support.memories import after, examined
from tests.support.scripted import street_graph, write_json

# c1, c2: the person. c3, c4: the bicycle. c5, c6, c7: the car. c8: r1, ride. c9: r2, left of.
STREET = examined()


def edited(memory, *changes):
    for change in changes:
        memory = after(memory, "human_supervisor", *operations_for(memory, parse_edit(change)))
    return memory


def entity(memory, key):
    return next(found for found in scene_graph(memory).entities if found.id == key)


def triples(memory):
    return [
        (r.subject, r.predicate, r.object, r.start, r.end) for r in scene_graph(memory).relations
    ]


@pytest.mark.parametrize(
    ("edit", "closure"),
    [
        (edits.Accept(claim="c2"), ""),
        (edits.Lock(claim="c2"), ""),
        (edits.Reject(claim="c5"), ""),
        (edits.Rewrite(claim="c6", value="bus"), "c7 c9"),
        (edits.Rewrite(claim="c7", value="red"), ""),
        (edits.AddEntity(label="dog"), ""),
        (edits.AddAttribute(entity="bicycle", name="color", value="green"), ""),
        (edits.AddRelation(subject="person", predicate="hold", object="bicycle"), "c8"),
        (edits.SetBox(entity="car", frame=3, box=(1, 1, 9, 9)), "c6 c7 c9"),
        (edits.RemoveBox(entity="person", frame=3), "c1 c2 c8"),
        (edits.SetSpan(relation="r1", start=3, end=9), ""),
        (edits.Reverse(relation="r2"), ""),
        (edits.Split(entity="person", frame=20), "c2 c8 c11 c12"),
        (edits.Merge(entity="car", into="person"), "c7 c8 c9"),
        (edits.Verify(claims=("c4",)), "c4"),
        (edits.Rollback(revision=1), ""),
    ],
    ids=lambda value: getattr(value, "op", None),
)
def test_each_edit_reverifies_only_its_closure(edit, closure):
    operations = operations_for(STREET, edit)
    assert [
        c for op in operations if isinstance(op, Schedule) for c in op.claims
    ] == closure.split()


def test_what_a_person_adds_is_accepted_locked_and_spelt_as_listed():
    memory = edited(
        STREET,
        edits.AddEntity(label=" Traffic_Light", boxes=[{"frame": 5, "box": (-4, 2, 30, 999)}]),
        edits.AddAttribute(entity="e1", name="Color", value="RED"),
        edits.AddRelation(subject="e1", predicate="Next to", object="car"),
    )
    added = entity(memory, "e1")
    assert (added.label, added.attributes[0].value) == ("traffic light", "red")
    assert added.boxes[0].box == (0, 2, 30, 180)
    assert triples(memory)[-1] == ("e1", "next_to", "car", 5, 5)
    assert {(c.status, c.locked) for c in memory.claims_on("e1")} == {("accepted", True)}


def test_new_extends_the_ontology_but_not_with_another_spelling():
    memory = edited(
        STREET,
        edits.Rewrite(claim="c6", value="tuk-tuk", new=True),
        edits.Rewrite(claim="c2", value="DOG", new=True),
        edits.AddAttribute(entity="car", name="make", value="Ape", new=True),
    )
    assert set(memory.ontology.labels) - set(STREET.ontology.labels) == {"tuk-tuk"}
    assert (memory.claims["c2"].value, memory.ontology.attributes["make"]) == ("dog", ("Ape",))


def test_a_second_value_of_an_attribute_replaces_the_first():
    memory = edited(STREET, edits.AddAttribute(entity="car", name="color", value="red"))
    assert [a.value for a in entity(memory, "car").attributes] == ["red"]


def test_a_split_divides_boxes_and_relations_and_a_merge_joins_them_again():
    split = edited(STREET, edits.Split(entity="bicycle", frame=20))
    assert [len(entity(split, key).boxes) for key in ("bicycle", "e1")] == [20, 30]
    assert triples(split) == [
        ("person", "ride", "bicycle", 0, 19),
        ("bicycle", "left_of", "car", 0, 19),
        ("person", "ride", "e1", 20, 49),
        ("e1", "left_of", "car", 20, 49),
    ]
    merged = edited(split, edits.Merge(entity="e1", into="bicycle"))
    assert scene_graph(merged).entities == scene_graph(STREET).entities
    assert triples(merged) == triples(STREET)


def test_a_merge_keeps_the_survivors_word_and_drops_relations_between_the_two():
    memory = edited(STREET, edits.Merge(entity="car", into="bicycle"))
    kept = entity(memory, "bicycle")
    assert (kept.label, kept.boxes) == ("bicycle", entity(STREET, "bicycle").boxes)
    assert [a.value for a in kept.attributes] == ["blue"]
    assert triples(memory) == [("person", "ride", "bicycle", 0, 49)]


def test_structural_edits_carry_fields_that_they_do_not_know():
    memory = examined()
    rows = memory.stored["entities"]
    for row in (rows["person"], memory.stored["relations"]["r1"]):
        row["extra"] = {"occluded": 1}
    memory = edited(
        memory,
        edits.SetBox(entity="person", frame=30, box=(1, 1, 9, 9)),
        edits.Reverse(relation="r1"),
        edits.SetSpan(relation="r1", start=2, end=40),
        edits.Split(entity="person", frame=20),
    )
    rows, links = memory.stored["entities"], memory.stored["relations"]
    assert all("extra" in row for row in (rows["person"], rows["e1"], links["r1"], links["r3"]))
    merged = edited(memory, edits.Merge(entity="e1", into="person")).stored["entities"]["person"]
    assert "extra" in merged


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("edit c6 --value buss", "did you mean 'bus'"),
        ("edit c6 --accept --reject", "exactly one of"),
        ("edit c5 --value bus", "accept or reject it"),
        ("edit c99 --accept", "no claim 'c99'"),
        ("unlock c1", "not locked"),
        ("undo", "nothing to undo"),
        ("rollback 99", "no revision 99"),
        ("rollback 0", "greater than 0"),
        ("verify", "no claim is unverified"),
        ("add-entity dog --box 1,2,3", "not a box"),
        ("add-entity dog --box 1,2,3,nan", "finite"),
        ("add-relation car next_to car", "two different"),
        ("add-relation person ride bicycle", "r1 already says that"),
        ("add-attribute cat color red", "no entity 'cat'"),
        ("set-box car 50 1,1,9,9", "past the last, 49"),
        ("set-box car 5 20,20,9,9", "x, y, width, height?"),
        ("set-box car 5 400,1,409,9", "covers no pixel"),
        ("set-span r1 9 3", "before its start"),
        ("reverse r9", "no relation 'r9'"),
        ("merge car car", "two different"),
        ("split car 0", "no box before frame 0"),
    ],
)
def test_a_bad_edit_is_one_line_and_changes_nothing(cli, one_session, arguments, cause):
    name, *rest = arguments.split()
    before = one_session.memory.revision
    result = cli(name, one_session.id, *rest, "--store", one_session.store.folder)
    assert (result.code, result.err.count("\n")) == (2, 1)
    assert cause in result.err
    assert one_session.memory.revision == before


@pytest.fixture(scope="module")
def one_session(street_video, tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    graph = write_json(folder / "graph.json", street_graph())
    settings = Settings(backend="none", ontology="coco")
    session = Session.create(street_video, graph=graph, settings=settings, store=folder)
    session.run()
    return session


def test_every_power_from_the_command_line_in_a_finished_session(cli, world, start):
    session = start(street_graph(), ontology="coco")
    first = session.status()
    assert first.state == "done"
    graph = session.graph()
    for line in (
        "edit c7 --value red",
        "unlock c7",
        "verify c7",
        "lock c7",
        "add-entity dog --box [1,1,30,30] --frame 5",
        "add-attribute e1 color brown",
        "add-relation e1 next_to car --start 0 --end 9",
        "set-box e1 9 2,2,31,31",
        "remove-box e1 5",
        "set-span r3 1 8",
        "reverse r3",
        "split person 25",
        "merge e2 person",
        "edit c5 --reject",
        "undo",
    ):
        name, *rest = line.split()
        result = cli(name, session.id, *rest, "--supervisor", "Ada", "--json")
        assert result.code == 0, (line, result.err)
        assert result.json()["state"] in ("done", "waiting")
    assert session.memory.claims["c7"].value == "blue"
    assert ("car", "next_to", "e1", 1, 8) in triples(session.memory)
    assert "the dog e1 is brown" in cli("claims", session.id).out
    assert {e.actor for e in session.log() if e.role == "human_supervisor"} == {"human:Ada"}
    asked, entries = len(world.model.asked), len(session.log())
    assert "impact-cycle review" in cli("rollback", session.id, first.revision).out.splitlines()[-1]
    assert (session.graph(), len(world.model.asked)) == (graph, asked)
    assert len(session.log()) > entries


def test_the_graphs_input_takes_an_edit(waiting):
    edit = {"op": "split", "entity": "car", "frame": 10}
    with waiting.store.checkpointer() as checkpointer:
        graph = figure_1(Nodes(waiting.store), checkpointer)
        graph.invoke(
            {"edit": edit, "supervisor": "Ada"}, {"configurable": {"thread_id": waiting.id}}
        )
    assert len(waiting.graph().entities) == 4
    assert {e.actor for e in waiting.log() if e.operation == "split"} == {"human:Ada"}


def test_undo_takes_back_what_the_agents_made_of_an_edit(world, start):
    session = start(street_graph(), ontology="coco")
    before = session.graph()
    session.apply(edits.Rewrite(claim="c4", value="bench"))
    assert session.log()[-1].actor == "arbitration"
    session.apply(edits.Undo())
    assert session.graph() == before


def test_a_process_that_remembers_reads_what_a_fresh_one_does(waiting):
    other = Session(waiting.id)
    for turn, claim in enumerate(["c1", "c4", "c6", "c8", "c2"]):
        (waiting, other)[turn % 2].apply(edits.Reject(claim=claim), wait=turn % 3 == 0)
        waiting.apply(edits.Undo(), wait=False)
        assert waiting.memory.stored == other.memory.stored == Session(waiting.id).memory.stored


@pytest.mark.parametrize(
    ("meanwhile", "stale", "conflicts"),
    [
        (edits.Reject(claim="c7"), edits.Accept(claim="c7"), True),
        (edits.Accept(claim="c7"), edits.Reject(claim="c7"), True),
        (edits.Reverse(relation="r1"), edits.Accept(claim="c8"), True),
        (edits.RemoveBox(entity="car", frame=1), edits.RemoveBox(entity="car", frame=1), True),
        (edits.RemoveBox(entity="car", frame=1), edits.RemoveBox(entity="car", frame=2), False),
        (edits.Reject(claim="c5"), edits.Accept(claim="c7"), True),
        (edits.Accept(claim="c1"), edits.Undo(), True),
        (edits.Accept(claim="c1"), edits.Rollback(revision=1), True),
        (edits.Reject(claim="c1"), edits.Accept(claim="c7"), False),
        (edits.Reject(claim="c6"), edits.Accept(claim="c7"), False),
        (edits.AddEntity(label="car"), edits.AddEntity(label="car"), False),
    ],
)
def test_a_stale_edit_conflicts_only_where_it_touches_a_change(
    waiting, meanwhile, stale, conflicts
):
    seen = waiting.memory.revision
    Session(waiting.id).apply(meanwhile, supervisor="Ben")
    if conflicts:
        with pytest.raises(ConflictError):
            waiting.record(stale, seen=Seen(revision=seen))
    else:
        assert waiting.record(stale, seen=Seen(revision=seen)) == waiting.memory.revision


def test_ones_own_edits_do_not_conflict_but_an_agents_rewrite_does(world, start):
    session = start(street_graph(), ontology="coco")
    seen = session.memory.revision
    own = (session.record(edits.Rewrite(claim="c7", value="red")),)
    session.record(edits.Unlock(claim="c7"), seen=Seen(revision=seen, own=own))
    seen = session.record(edits.Verify(claims=("c7",)))
    session.resume()
    with pytest.raises(ConflictError, match="the arbiter changed c7"):
        session.record(edits.Accept(claim="c7"), seen=Seen(revision=seen))


def test_an_edit_as_json_is_checked(waiting):
    with pytest.raises(InputError, match="bad edit"):
        waiting.apply({"op": "escalate", "claim": "c1"})
