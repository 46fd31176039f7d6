"""A program written against release 1 keeps working: today's interface has all that it had."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.release_1.schemas import breaks, schema_facts
from tests.release_1.stores import said_by_release_1

HERE = Path(__file__).parent


@pytest.mark.slow
def test_nothing_of_release_1_is_gone_and_nothing_new_is_required():
    listed = subprocess.check_output([sys.executable, HERE / "list_interface.py", ROOT])
    assert breaks(json.loads(listed), json.loads((HERE / "interface.json").read_bytes())) == []


def test_a_settings_file_of_release_1_is_still_taken(cli, street_video, tmp_path):
    settings = said_by_release_1("sqlite")["built"]["settings"]
    (tmp_path / "settings.json").write_text(json.dumps(settings))
    result = cli("run", street_video, "--dry-run", "--config", tmp_path / "settings.json")
    assert result.code == 0, result.err


WORD, ONE_WORD = {"type": "string"}, {"type": "string", "enum": ["x"]}


@pytest.mark.parametrize(
    ("fields", "required", "expected"),
    [
        ({"a": WORD, "b": WORD, "new": WORD}, [], []),
        ({"a": ONE_WORD, "b": WORD}, ["a"], ["it.a: no longer 'may be y'"]),
        ({"a": WORD, "b": ONE_WORD}, ["a"], ["it.b: no longer 'may be any'"]),
        ({"a": WORD, "b": WORD}, ["a", "b"], ["it: now 'requires b'"]),
        (
            {"a": WORD},
            [],
            ["it: no longer 'has b'", "it.b: no longer 'string'", "it.b: no longer 'may be any'"],
        ),
    ],
)
def test_what_counts_as_a_break(fields, required, expected):
    def facts(fields, required):
        schema, found = {"properties": fields, "required": required}, {}
        for owner, fact in schema_facts("it", schema, schema, given=True):
            found.setdefault(owner, []).append(fact)
        return found

    before = facts({"a": {"type": "string", "enum": ["x", "y"]}, "b": WORD}, ["a"])
    assert breaks(facts(fields, required), before) == expected
