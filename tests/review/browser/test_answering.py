"""Every key lands on the question that it was meant for, however slow the server is."""

import shutil

import pytest
from playwright.sync_api import expect

from impact_cycle import edits
from impact_cycle.workspace import Workspace
from tests.support.scripted import street_graph, write_json

pytestmark = pytest.mark.slow


@pytest.fixture
def twins(start, street_video, tmp_path):
    """Two videos that ask two questions each, in the same words."""
    graph = {"entities": street_graph()["entities"][:1]}
    videos = [shutil.copy(street_video, tmp_path / name) for name in ("north.mp4", "<b>south.mp4")]
    sessions = [start(graph, video=video, backend="none") for video in videos]
    return {session.id: session for session in sessions}


def status_of(sessions, asked):
    return sessions[asked[0]].memory.claims[asked[1]].status


def test_one_queue_across_sessions(visit, twins):
    tab = visit()
    tab.page.get_by_role("searchbox").fill("SOUTH")
    expect(tab(".sessions strong")).to_have_text(["<b>south.mp4"])
    expect(tab(".sessions img")).to_have_js_property("naturalWidth", 224)
    tab.page.get_by_role("button", name="Answer 4 questions in 2 videos").click()
    first, second = tab.answer("y"), tab.answer("y")
    assert first[1] == second[1] and first[0] != second[0]
    for left, again in ((3, second), (4, first)):
        tab.press("u")
        tab.asks(*again)
        expect(tab(".asking p")).to_contain_text(f"{left} questions")
    expect(tab(".asking p")).to_contain_text(twins[first[0]].status().video)
    assert [tab.answer(key) for key in "syyyy"][::4] == [first, first]
    expect(tab(".rest")).to_contain_text("No questions left in any video")
    assert [session.status().state for session in twins.values()] == ["done"] * 2


def test_a_key_for_a_question_settled_meanwhile_lands_nowhere(visit, twins):
    tab = visit("all")
    session, claim = tab.asked()
    twins[session].apply(edits.Accept(claim=claim), supervisor="Ben")
    expect(tab(".notice")).to_contain_text("settled meanwhile")
    tab.press("n")
    expect(tab(".toast.held")).to_contain_text("No was not counted")
    assert tab.asked() != (session, claim)
    tab.saved()
    assert [s.status().claims["rejected"] for s in twins.values()] == [0, 0]


def test_an_answer_that_comes_second_is_refused_and_says_so(visit, twins):
    tab = visit("all")
    with tab.slow("**/edits"):
        session, claim = asked = tab.answer("n")
        twins[session].apply(edits.Accept(claim=claim), supervisor="Ben")
    expect(tab.page.get_by_role("alert")).to_contain_text("Settled meanwhile")
    assert status_of(twins, asked) == "accepted"


def test_a_failed_save_brings_its_question_back(visit, session):
    tab = visit(session)
    first = tab.asked()
    tab.page.route("**/edits", lambda route: route.abort(), times=1)
    tab.press("y")
    expect(tab(".notice")).to_contain_text("was not saved")
    assert (tab.asked(), session.status().questions) == (first, 9)
    tab.press("Enter")
    assert tab.answer("y") == first
    tab.saved()
    assert session.status().questions == 8


def test_undo_takes_back_my_answer_and_not_a_colleagues(visit, twins):
    tab = visit("all")
    in_a, in_b = tab.answer("y"), tab.answer("y")
    tab.saved()
    twins[in_b[0]].apply(edits.Accept(claim="c2"), supervisor="Ben")
    tab.press("u")
    expect(tab("dialog")).to_contain_text("The last edit is by Ben")
    tab.press("Escape")
    tab.saved()
    tab.press("u")
    tab.page.get_by_role("button", name="Undo mine").click()
    tab.asks(*in_b)
    statuses = [status_of(twins, asked) for asked in (in_a, in_b, (in_b[0], "c2"))]
    assert statuses == ["accepted", "escalated", "accepted"]


@pytest.mark.parametrize("server_options", [{}])
def test_a_name_is_asked_for_and_an_equal_name_is_no_licence_to_undo(visit, session):
    tabs = [visit(session), visit(session)]
    for tab in tabs:
        expect(tab("dialog")).to_contain_text("Who is reviewing?")
        tab.choose(None, "Sam")
    _, claim = tabs[0].answer("y")
    tabs[0].saved()
    tabs[1].press("u")
    expect(tabs[1]("dialog")).to_contain_text("Sam, but not from this tab")
    assert session.log(claim)[-1].actor == "human:Sam"
    assert session.memory.claims[claim].status == "accepted"


def test_an_answer_during_an_undo_is_held_for_the_question_that_comes_back(visit, session):
    tab = visit(session)
    _, claim = tab.answer("n")
    tab.saved()
    with tab.slow("**/edits"):
        tab.press("u", "y")
        expect(tab(".notice")).to_contain_text("Yes is held")
    tab.saved("took back")
    expect(tab(".notice")).to_have_count(0)
    tab.saved()
    assert [c.id for c in session.memory.claims.values() if c.locked] == [claim]
    assert session.memory.claims[claim].status == "accepted"


def test_nothing_is_answered_over_a_frame_that_is_not_there(visit, session):
    tab = visit()
    tab.page.route("**/frames/*", lambda route: route.abort())
    tab.press("q")
    expect(tab(".frame .veil")).to_contain_text("did not load")
    tab.press("y")
    expect(tab(".toast.held")).to_contain_text("the frame did not load")
    tab.page.unroute("**/frames/*")
    tab.asked()
    assert session.status().questions == 9
    with tab.slow("**/frames/*"):
        tab.page.reload()
        tab("#question").wait_for()
        tab.press("y")
        expect(tab(".notice")).to_contain_text("Yes is held until the picture has come")
        assert session.status().questions == 9
    expect(tab(".asking p")).to_contain_text("8 questions")


def test_a_spot_check_is_marked_and_blind_and_ends_with_its_bound(visit, world, start):
    session = start(street_graph())
    count = session.status().claims["accepted"]
    tab = visit(session, "memory")
    tab.press("p", "Enter")
    for answered in range(count):
        expect(tab(".asking .badge")).to_have_text(f"Spot check: {answered} of {count} answered")
        expect(tab(".stakes, .verdicts")).to_have_count(0)
        tab.answer("y")
    expect(tab(".result")).to_contain_text(f"0 of {count} wrong")
    expect(tab(".result")).to_contain_text(f"{session.status().spot_check.upper_bound:.1%}")


def test_a_batchs_files_are_all_told_apart(visit, cli, street_video, tmp_path):
    def batch(graph):
        write_json(folder / "north" / "clip.graph.json", graph)
        cli("batch", folder, "--graphs", folder, "--backend", "none")

    folder, person = tmp_path / "videos", {"entities": street_graph()["entities"][:1]}
    for place in ("north", "south"):
        (folder / place).mkdir(parents=True)
        shutil.copy(street_video, folder / place / "clip.mp4")
        write_json(folder / place / "clip.graph.json", person)
    (folder / "broken.mp4").write_text("no video")
    batch(street_graph())
    batch(person)
    tab = visit()
    expect(tab(".refusals")).to_contain_text("broken.mp4")
    names = sorted(tab(".sessions strong").all_inner_texts())
    assert names == ["north/clip.mp4", "north/clip.mp4", "south/clip.mp4"]
    expect(tab(".sessions .badge").filter(has_text="superseded")).to_have_count(1)
    tab.page.get_by_role("button", name="Answer 4 questions in 2 videos").click()
    expect(tab(".asking p")).to_contain_text("/clip.mp4")


def test_two_reviewers_on_postgres_never_meet(postgres_url, visit, unchecked):
    people = [street_graph()["entities"][0] | {"id": f"p{n}"} for n in range(8)]
    session = unchecked({"entities": people})
    tabs = {name: visit("all", name=name) for name in ("Ada", "Ben")}
    answered = {name: [] for name in tabs}
    for turn in range(16):
        first, second = list(tabs)[:: 1 if turn % 2 else -1]
        name = first if tabs[first]("#question").count() else second
        answered[name].append(tabs[name].answer("y")[1])
    for tab in tabs.values():
        expect(tab(".rest")).to_contain_text("No questions left")
        expect(tab(".toast.failed")).to_have_count(0)
    logged = [(e.actor, e.claim) for e in session.log() if e.operation == "accept"]
    assert sorted(logged) == sorted((f"human:{n}", c) for n in tabs for c in answered[n])
    assert (len(logged), Workspace().shared) == (16, True)
    assert min(map(len, answered.values())) >= 4


def test_no_to_a_label_is_followed_by_what_it_is(visit, session):
    tab = visit(session, "questions?question=c6")
    with tab.slow("**/edits"):
        tab.press("n", "y")
        expect(tab(".toast.held")).to_contain_text("Yes was not counted")
    expect(tab("#question")).to_contain_text("What is car")
    tab.choose("o", "giraffe")
    tab.saved()
    assert session.memory.label_of("car") == "giraffe"
