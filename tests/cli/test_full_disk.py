"""`delete` on a real file system that has no byte left."""

import json
import shutil

import pytest

from tests.conftest import ROOT
from tests.storage.test_store import CLI, assert_one_error, with_own_mounts
from tests.support.scripted import street_graph

FILL = 'cat /dev/zero >"$HERE/disk/filler" 2>/dev/null'


def on_a_full_disk(store, script, folder):
    (folder / "disk").mkdir()
    with_own_mounts(
        f"""mount -t tmpfs -o size=8m none "$HERE/disk" && cp -r {store} "$HERE/disk/store"
        export IMPACT_CYCLE_STORE="$HERE/disk/store"; {FILL}
        {script}""",
        folder,
    )


def test_a_session_is_deleted_and_the_others_go_on(start, store, tmp_path):
    gone, kept = (start(street_graph(), backend="none") for _ in range(2))
    on_a_full_disk(
        store,
        f"""{CLI} answer {kept.id} q-c1 yes 2>"$HERE/said"; echo $? >>"$HERE/said"
        {CLI} sessions --json >"$HERE/listed" && {CLI} delete {gone.id[:8]} || exit 1
        {CLI} answer {kept.id} q-c1 yes && {CLI} sessions --json >"$HERE/left" """,
        tmp_path,
    )
    assert_one_error(tmp_path / "said", "the disk is full. Make room")
    assert len(json.loads((tmp_path / "listed").read_text())) == 2
    (left,) = json.loads((tmp_path / "left").read_text())
    assert (left["session"], left["questions"]) == (kept.id, 8)


@pytest.mark.slow
def test_also_from_a_store_of_release_1_which_has_no_reserve(tmp_path):
    old = shutil.copytree(ROOT / "tests/stores/1/store", tmp_path / "old")
    gone, kept = sorted((old / "media").iterdir())
    gone.write_bytes(gone.read_bytes() + bytes(300_000))  # As long as a second or two of video.
    on_a_full_disk(
        old, f'{CLI} delete {gone.stem} && {CLI} sessions --json >"$HERE/left"', tmp_path
    )
    assert [left["session"] for left in json.loads((tmp_path / "left").read_text())] == [kept.stem]
