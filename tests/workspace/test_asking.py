from impact_cycle import Session, Workspace, use_models
from impact_cycle.backends.protocols import Answer
from tests.support.scripted import World, street_graph

WHY = "Why does the person ride the bicycle?"


def test_why_is_the_models_to_answer_from_the_claims_found(start, world):
    session = start(street_graph())
    world.model.asked.clear()
    assert session.ask("Who rides the bicycle?").source == "memory"
    assert not session.ask(WHY, use_model=False).known and not world.model.asked

    found = session.ask(WHY)
    assert (found.answer, found.source) == ("A person rides a bicycle past a car.", "model")
    assert not found.known and [cited.claim for cited in found.citations] == ["c8"]
    (probe,) = world.model.asked
    assert "a person is riding a bicycle" in probe.context and probe.views

    world.model.before_call = lambda probe: Answer(
        scores=dict.fromkeys(probe.options, 0.1) | {"dog": 0.4, "car": 0.3}
    )
    # The model leans to a dog, of which the memory has none.
    chosen = session.ask("What does the person push?", ["dog", "bicycle", "car"])
    assert (chosen.answer, chosen.source, chosen.known) == ("car", "model", False)


def test_a_model_that_is_gone_leaves_the_memorys_answer(start):
    with use_models(World()):
        session = start(street_graph())
    found = Session(session.id).ask(WHY)
    assert found.answer.startswith("The memory does not know")
    assert "The model could not be asked" in found.notes[0]


def test_all_sessions_are_searched(either_store, start, cli, street_video):
    riding = start(street_graph(), backend="none")
    start(street_graph(car="bus") | {"relations": []}, backend="none")
    unread = Session.create(street_video)

    found = Workspace().ask("Where does someone ride a bicycle?")
    assert [(hit.session, hit.answer) for hit in found.hits] == [(riding.id, "from 0.0 to 2.0 s")]
    assert found.hits[0].citations[0].claim == "c8"
    assert (found.searched, [other.session for other in found.unsearched]) == (2, [unread.id])
    for question, count in [
        ("Which videos show a vehicle?", 2),
        ("find the bus", 1),
        ("In how many clips is there a blue car", 1),
        ("Who rides the bike?", 1),
        ("videos with a dog", 0),
    ]:
        assert len(cli("ask", "--all", question, "--json").json()["hits"]) == count, question
    assert '"unicorn"' in cli("ask", "--all", "Where is a unicorn?").out


def test_the_command_takes_options_and_seconds(waiting, cli):
    options = "--option", "A car", "--option", "A bike"
    asked = cli("ask", waiting.id, "What's being ridden", *options, "--between", 0, 1)
    assert asked.out.splitlines()[0] == "A bike" and "undecided claims" in asked.out
    assert cli("ask", waiting.id).code == cli("ask", "--all", "Who?", *options).code == 2
