"""A full disk, a read-only store, Ctrl-C, and stores of other releases."""

import errno
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

from impact_cycle import ImpactCycleError, InputError, Session, Settings
from tests.conftest import ROOT
from tests.support.scripted import street_graph, write_json

CLI = shlex.join([sys.executable, "-m", "tests.support.scripted"])


def with_own_mounts(script, folder):
    """Run a shell script that may mount what it likes, unseen by any other process."""
    shell = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    trial = [*shell, f"mount -t tmpfs none {shlex.quote(str(folder))}"]
    if not shutil.which("unshare") or subprocess.run(trial, capture_output=True).returncode:
        pytest.skip("this system gives no mount namespace, in which to make a real faulty disk")
    environment = os.environ | {"HERE": str(folder)}
    subprocess.run([*shell, script], cwd=ROOT, env=environment, check=True, timeout=300)


def assert_one_error(path, *causes):
    *_, line, code = lines = [n for n in path.read_text().splitlines() if not n.endswith("...")]
    assert (len(lines), code) == (2, "1") and any(cause in line for cause in causes), lines


@pytest.mark.parametrize("room", [100, 160, 300], ids="{} kB beside an empty store".format)
def test_a_full_disk_leaves_the_session_resumable(world, start, street_video, tmp_path, room):
    assert not subprocess.call(
        [*shlex.split(CLI), "sessions", "--store", tmp_path / "empty"], cwd=ROOT
    )
    shutil.copy(tmp_path / "empty" / "store.sqlite", tmp_path)
    kilobytes = (tmp_path / "store.sqlite").stat().st_size // 1024 + room
    (tmp_path / "disk").mkdir()
    graph = write_json(tmp_path / "wrong.json", street_graph(car="bus"))
    with_own_mounts(
        f"""mount -t tmpfs -o size={kilobytes}k none "$HERE/disk"
        cp "$HERE/store.sqlite" "$HERE/disk"
        {CLI} run {street_video} --graph {graph} --store "$HERE/disk" 2>"$HERE/said"
        echo $? >>"$HERE/said"; cp -r "$HERE/disk" "$HERE/roomy" """,
        tmp_path,
    )
    assert_one_error(tmp_path / "said", "full", "No space", "disk I/O")
    (session,) = Session.all(tmp_path / "roomy")
    assert session.resume().state == "done"
    assert session.graph() == start(street_graph(car="bus")).graph()


def test_a_read_only_store_can_be_read_and_exported(waiting, store, tmp_path):
    with_own_mounts(
        f"""mount --bind {store} {store} && mount -o remount,bind,ro {store} || exit 1
        {CLI} status {waiting.id} --json >"$HERE/status"
        {CLI} export {waiting.id} --format report -o "$HERE/report"
        {CLI} answer {waiting.id} q-c1 yes 2>"$HERE/said"; echo $? >>"$HERE/said" """,
        tmp_path,
    )
    assert json.loads((tmp_path / "status").read_text()) == waiting.status().to_json()
    assert [(tmp_path / "report").read_bytes()] == [*waiting.export("report").files.values()]
    assert_one_error(tmp_path / "said", "is read-only")
    assert waiting.answer("q-c1", "yes").questions == 8


PAUSED = """
import sys, time
from impact_cycle.video.copy_writer import CopyWriter
from tests.support import scripted

def pause(*_):
    print("paused", flush=True)
    time.sleep(60)

place = {"ingest": (CopyWriter, "add"), "model": (scripted.ScriptedModel, "look")}[sys.argv.pop(1)]
setattr(*place, pause)
scripted.main()
"""


@pytest.mark.parametrize("during", ["ingest", "model"])
def test_ctrl_c_leaves_the_session_resumable(either_store, world, start, street_video, during):
    command = [sys.executable, "-c", PAUSED, during, "run", street_video]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, text=True, **pipes) as process:
        assert process.stdout.readline().startswith("paused")
        process.send_signal(signal.SIGINT)
        said = process.communicate()[1]
    (session,) = Session.all()
    assert process.returncode == 130 and f"resume {session.id}" in said
    assert session.resume().state == "done"
    assert session.graph() == start().graph()


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_an_export_that_fails_leaves_the_old_file(waiting, tmp_path, monkeypatch, fault):
    def fail(_):
        raise fault

    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "graph.json").write_text("the old one")
    export = waiting.export()
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((ImpactCycleError, KeyboardInterrupt)) as raised:
        export.save(tmp_path / "out" / "graph.json")
    assert not isinstance(raised.value, InputError)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["the old one"]


def test_an_export_writes_through_a_link(waiting, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    waiting.export().save(tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and json.loads((tmp_path / "real").read_bytes())


def test_a_store_from_a_newer_release_is_refused_and_left_alone(either_store, cli, waiting):
    store = waiting.store
    store.execute("UPDATE store SET version = 99" if store.shared else "PRAGMA user_version = 99")
    before = (
        store.head(waiting.id) if store.shared else (either_store / "store.sqlite").read_bytes()
    )
    result = cli("answer", waiting.id, "q-c1", "yes")
    assert (result.code, "newer release" in result.err) == (1, True)
    after = store.head(waiting.id) if store.shared else (either_store / "store.sqlite").read_bytes()
    assert after == before


def test_text_that_a_database_would_refuse(either_store, cli, start, street_video, tmp_path):
    video = shutil.copy(street_video, tmp_path / os.fsdecode(b"caf\xe9 100% \\u0000?.mp4"))
    session = start(street_graph(), video=video, backend="none")
    session.answer("q-c1", "yes", supervisor="a\0b\ud800")
    session.apply({"op": "accept", "claim": "c2", "reason": "c\0d"})
    first, second = (e for e in Session(session.id).log() if e.operation == "accept")
    assert first.actor.startswith("human:a\0b") and second.reason == "c\0d"
    session.store.set_error(session.id, "e\0f\ud800")
    assert session.store.find(session.id).error == "e?f?"
    assert cli("sessions", "--json").json()[0]["video"] == "caf\ufffd 100% \\u0000?.mp4"
    for id in ("ab\0cd", "ab\udc80cd", "%%%%", "____"):
        with pytest.raises(InputError, match="no session"):
            Session(id)


def test_a_deleted_session_leaves_nothing(either_store, world, start):
    session = start()
    store, copy = session.store, session.store.working_copy(session.id)
    copy.with_name(f".{session.id}.half").touch()
    session.delete()
    for table in ("sessions", "usage", "summaries", "checkpoints"):
        assert store.execute(f"SELECT * FROM {table}") == []
    assert not list(copy.parent.glob(f"*{session.id}*"))


def test_a_store_whose_path_has_odd_characters(street_video, tmp_path):
    store = tmp_path / "mes données #1 ?%20"
    session = Session.create(street_video, settings=Settings(backend="none"), store=store)
    session.run()
    assert session.export("keyframes").files and (store / "store.sqlite").is_file()
