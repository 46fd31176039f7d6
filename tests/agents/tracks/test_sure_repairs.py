"""The repairs that the arbiter makes itself."""

import pytest

from impact_cycle import Session, Settings
from impact_cycle.contracts.reducer import commit
from impact_cycle.evals.tracks.editing import graph_of, paths_of
from impact_cycle.evals.tracks.metrics import scores
from impact_cycle.memory import operations as ops
from impact_cycle.memory.errors import ContractError
from impact_cycle.memory.scene import SceneGraph
from tests.agents.tracks.walkers import truth, walker
from tests.support.memories import write

BROKEN = [
    *truth()[:2],
    walker("green", 60.0, 1, y=112, frames=range(50)),
    walker("later", 60.0, 1, y=112, frames=range(53, 100)),
]


@pytest.fixture
def checked(walkers_video, tmp_path):
    def run(**method):
        file = tmp_path / "given.json"
        file.write_text(graph_of(BROKEN, SceneGraph(entities=())).model_dump_json())
        session = Session.create(
            walkers_video, graph=file, settings=Settings(backend="none", method=method)
        )
        session.run()
        return session

    return run


def repair_in(session):
    question = next(question for question in session.questions() if question.kind == "identity")
    return ops.ApplyRepair(claim=question.claim, answer="yes")


def test_a_sure_repair_is_made_and_logged_and_locks_nothing(checked):
    session = checked(repair_given=True, repair_at=0.8)
    assert scores(paths_of(session.graph()), truth()).idf1 == 1
    assert {e.actor for e in session.log() if e.operation == "apply_repair"} == {"arbitration"}
    assert not any(claim.locked for claim in session.memory.claims.values())
    assert "identity" not in {question.kind for question in session.questions()}


def test_a_users_tracks_are_out_of_the_arbiters_reach(checked):
    session = checked(repair_at=0.8)
    assert len(session.graph().entities) == len(BROKEN)
    with pytest.raises(ContractError, match="the user's own"):
        commit(session.memory, write(session.memory, "arbitration", repair_in(session)))


def test_no_repair_touches_what_a_person_has_decided(checked):
    session = checked(repair_given=True, repair_at=None)
    session.apply({"op": "lock", "claim": session.memory.claim_of("label", "later").id})
    with pytest.raises(ContractError, match="which is locked"):
        commit(session.memory, write(session.memory, "arbitration", repair_in(session)))
