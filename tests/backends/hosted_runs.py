"""What the tests of hosted backends expect of a run on the street."""

from impact_cycle import Session

KEYS = {"openai": "sk-loopback-0123456789", "gemini": "AIza-loopback-0123456789"}


def assert_answered(result):
    """Every probe got its answer, and the one about the bus is that it is a car."""
    assert result.code == 0, result.err
    assert result.json()["state"] in ("done", "waiting")
    session = Session(result.json()["session"])
    memory = session.memory
    assert all(item.valid for key in memory.claims for item in memory.evidence_for(key))
    about_label = session.log(memory.claim_of("label", "car").id)
    assert any(entry.reason.startswith("car 98%, bus 0%") for entry in about_label)
    return memory


def assert_corrected(result):
    assert assert_answered(result).label_of("car") == "car"


def assert_fails_then_resumes(cli, provider, result, *causes):
    status = result.json()
    assert (result.code, status["state"]) == (1, "failed")
    assert all(cause in status["error"] and cause in result.err for cause in causes), result.err
    provider.fault = lambda call: None
    assert_corrected(cli("resume", status["session"], "--json"))


def warnings_in(status):
    """Besides the one that every hosted model gets."""
    return [text for text in status["warnings"] if not text.startswith("no weights were fitted")]
