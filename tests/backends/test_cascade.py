"""Local models first, a hosted one for what stays in doubt, and then the person."""

import pytest

from impact_cycle import InputError, Session, Settings
from tests.support import scripted
from tests.support.loopback import things_in

UNCHECKED = {"check_tracks": False}


@pytest.fixture
def cascading(world, start, provider):
    def cascading(backend="openai", **labels):
        cascade = {"backend": backend}
        return start(scripted.street_graph(**labels), cascade=cascade, method=UNCHECKED)

    return cascading


def test_nothing_leaves_the_machine_where_nothing_is_in_doubt(world, start, provider):
    graph = {"entities": scripted.street_graph()["entities"][:2]}
    status = start(graph, cascade={"backend": "openai"}, method=UNCHECKED).status()
    assert (status.state, status.cost, provider.calls) == ("done", None, [])


def test_the_hosted_model_mends_what_the_local_one_cannot_tell(world, cascading, provider, backend):
    world.model.unsure_of = {"car"}
    session = cascading(backend, car="bus")
    memory = session.memory
    assert memory.label_of("car") == "car"
    evidence = memory.evidence_for(memory.claim_of("label", "car").id)
    assert [e.model.split(":")[0] for e in evidence if e.source == "hosted"] == [backend]
    shown = [things_in(call, item) for call in provider.calls for item in call.items]
    assert shown and all("car" in things for things in shown)
    assert session.status().usage["cascade"].calls == len(provider.calls)


def test_what_the_hosted_model_cannot_tell_goes_to_the_person(world, cascading, provider):
    world.model.unsure_of = {"car"}
    provider.answer = lambda call, item: ("cannot tell", 0.5)
    session = cascading(car="bus")
    label = session.memory.claim_of("label", "car")
    assert label.id in [question.claim for question in session.questions()]
    assert not label.referred and len(provider.calls) == 1


def test_a_cascade_can_be_added_to_a_waiting_session(cli, world, start, provider):
    world.model.unsure_of = {"car"}
    session = start(scripted.street_graph(car="bus"), method=UNCHECKED)
    assert cli("resume", session.id, "--cascade", "openai").code == 0
    assert Session(session.id).memory.label_of("car") == "car"


@pytest.mark.parametrize(
    "others",
    [{"backend": "none"}, {"preset": "paper"}, {"method": {"verifiers": ["global_audit"]}}],
)
def test_a_cascade_that_would_never_be_asked_is_refused(others):
    with pytest.raises(InputError, match="cascade"):
        Settings.checked({"cascade": {"backend": "openai"}} | others)
