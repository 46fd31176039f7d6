"""What the lists say of a batch's files, and its dry run."""

import pytest

from impact_cycle import InputError, Session, Settings, Workspace
from impact_cycle.backends.protocols import Models
from tests.support.data_sets import write_streets
from tests.support.scripted import ScriptedDetector, ScriptedModel, street_graph, write_json


@pytest.fixture
def videos(tmp_path):
    return tmp_path / "videos"


@pytest.fixture
def run(videos):
    def run(**options):
        with Workspace().batch(videos, settings=Settings(backend="none"), **options) as batch:
            batch.run()
            return [outcome.session for outcome in batch.outcomes()]

    return run


def test_sessions_are_made_found_and_searched(street_video):
    workspace = Workspace()
    session = workspace.create(street_video, settings=Settings(backend="none"))
    assert session.run() == workspace.status(session.id[:6]) == workspace.statuses("STREET")[0]
    assert [s.id for s in workspace.sessions()] == [session.id] and not workspace.sessions("road")
    assert (session.source, session.working_copy().frame(0).ndim) == (street_video, 3)
    Session(session.id).delete()
    with pytest.raises(InputError, match="no session"):
        workspace.session(session.id)


def test_refused_files_are_listed_until_they_are_mended(either_store, cli, run, videos):
    good, _ = write_streets(videos, 2, frames=2)
    (videos / "cut.mp4").write_bytes(good.read_bytes()[:300])
    write_json(videos / "street1.json", street_graph() | {"video": {"width": 9, "height": 9}})
    run(graphs=videos)
    cut, unfit = Workspace().refusals()
    assert (cut.file, "cut short" in cut.error) == (str(videos / "cut.mp4"), True)
    assert (unfit.file, "9x9" in unfit.error) == (str(videos / "street1.mp4"), True)
    assert "cut short" in cli("sessions").out
    (videos / "street1.json").unlink()
    run()
    assert [refusal.file for refusal in Workspace().refusals()] == [cut.file]
    Workspace().dismiss(cut.file)
    assert Workspace().refusals() == []


def test_videos_of_one_name_are_told_apart(cli, run, videos):
    workspace = Workspace()
    write_streets(videos / "a" / "north", 2, frames=2)
    run()
    assert sorted(workspace.names().values()) == ["street0.mp4", "street1.mp4"]
    write_streets(videos / "b" / "north", 1, frames=2)
    write_streets(videos / "south", 1, frames=2)
    names = ["a/north/street0.mp4", "street1.mp4", "b/north/street0.mp4", "south/street0.mp4"]
    assert dict(zip(run(), names, strict=True)) == workspace.names()
    assert " south/street0.mp4 " in cli("sessions").out


def test_new_annotations_supersede_a_session(either_store, cli, run, videos):
    def run_with(graph):
        return run(graphs=write_json(videos / "street0.json", graph))[0]

    def asked():
        return {session for session, _ in workspace.queue(50).first}

    workspace = Workspace()
    write_streets(videos, 1)
    old, new = run_with(street_graph()), run_with(street_graph(car="bus"))
    assert (workspace.status(old).superseded_by, workspace.status(new).superseded_by) == (new, None)
    assert (asked(), workspace.queue().total, workspace.queue(session=old).total) == ({new}, 9, 9)
    assert f"waiting, superseded by {new[:8]}" in cli("sessions").out

    assert run_with(street_graph() | {"video": {"width": 9, "height": 9}}) is None
    assert asked() == {new}
    assert run_with(street_graph()) == old
    assert (asked(), workspace.status(new).superseded_by) == ({old}, old)
    workspace.session(old).delete()
    assert (asked(), workspace.status(new).superseded_by) == ({new}, None)


def test_a_dry_run_of_a_batch_needs_no_key_and_changes_nothing(cli, run, videos):
    (done,) = write_streets(videos, 1, frames=2)
    (session,) = run()
    (new,) = write_streets(videos, 1, first=1)
    (videos / "cut.mp4").write_bytes(done.read_bytes()[:300])
    options = "--dry-run", "--backend", "gemini"
    result = cli("batch", videos, *options, "--json")
    assert (result.code, "1 of 3 files would be refused" in result.err) == (1, True)
    cut, skipped, started = result.json()
    assert (cut["action"], "cut short" in cut["error"]) == ("refused", True)
    assert (skipped["action"], skipped["session"], skipped["forecast"]) == (
        "skipped",
        session,
        None,
    )
    alone = cli("run", new, *options, "--json").json()
    assert all(started["forecast"][key] == alone[key] for key in ("keyframes", "requests_range"))
    assert f"requests: about {alone['requests']} " in cli("batch", videos, *options).out
    assert (len(Session.all()), Workspace().refusals()) == (1, [])


def test_a_batch_says_what_another_process_has_not_finished(cli, videos):
    (video,) = write_streets(videos, 1, frames=2)
    session = Session.create(video, settings=Settings(backend="none"))
    with session.store.lock(session.id, "work"):
        assert "1 of 1 files are not finished" in cli("batch", videos, "--json").err


def test_the_users_own_models_do_a_sessions_and_a_batchs_work(street_video, videos):
    models = Models(vision=ScriptedModel(), detector=ScriptedDetector())
    write_streets(videos, 1, frames=10)
    workspace = Workspace(models=models)
    with workspace.batch(videos) as batch:
        batch.run()
    Session.create(street_video, models=models).run()
    found = [{entity.label for entity in s.graph().entities} for s in workspace.sessions()]
    assert [labels >= {"person", "bicycle"} for labels in found] == [True, True]


@pytest.mark.parametrize("command", ["run", "batch"])
def test_a_dry_run_names_the_labels_that_the_detector_cannot_find(cli, videos, tmp_path, command):
    def dry_run(*labels):
        ontology = write_json(tmp_path / "depot.json", {"labels": labels})
        return cli(
            command, videos if command == "batch" else video, "--ontology", ontology, "--dry-run"
        )

    (video,) = write_streets(videos, 1, frames=2)
    some, every = dry_run("person", "forklift"), dry_run("pallet", "forklift")
    assert (some.code, "labels: forklift. Use one" in " ".join(some.out.split())) == (0, True)
    assert (every.code, "labels: pallet, forklift. Use one" in every.err) == (2, True)
