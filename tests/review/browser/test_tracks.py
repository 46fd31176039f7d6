"""Questions about tracks, and the edits over ranges of frames."""

import pytest
from playwright.sync_api import expect

from impact_cycle import edits
from impact_cycle.graph_flow import nodes
from impact_cycle.memory import operations as ops
from impact_cycle.memory.coverage import Coverage
from tests.support.scripted import street, street_graph

pytestmark = pytest.mark.slow

DRIFTED = [{"frame": frame, "box": (220, 90, 300, 150)} for frame in range(20, 27)]


def sighted(entity, frame, thing=None):
    return {"entity": entity, "frame": frame, "box": street(frame)[thing or entity]}


@pytest.fixture
def given(unchecked, monkeypatch):
    """A session to which these operations were done, whatever the checks would find."""

    def given(*operations, graph=None):
        session = unchecked(graph or street_graph())
        with monkeypatch.context() as patch:
            patch.setattr(nodes, "operations_for", lambda *_: list(operations))
            session.apply(edits.Lock(claim="c1"))
        return session

    return given


@pytest.fixture
def doubting(given):
    def doubting(graph=None, **fields):
        doubt = ops.ProposeClaim(**fields)
        asked = ops.Escalate(claim=doubt.claim, priority=99, candidates=doubt.candidates)
        return given(doubt, asked, graph=graph)

    return doubting


def test_candidates_loop_side_by_side_and_are_picked_by_number(visit, doubting):
    graph = street_graph()
    person = graph["entities"][0]
    graph["entities"].append(person | {"id": "later", "boxes": person["boxes"][25:]})
    person["boxes"] = person["boxes"][:25]
    session = doubting(
        graph,
        kind="identity",
        start=24,
        end=25,
        sightings=[sighted("person", 24), sighted("bicycle", 25), sighted("later", 25, "person")],
        candidates=["2"],
        repairs={"2": [ops.Merge(entity="later", into="person")]},
    )
    tab = visit(session)
    expect(tab("figcaption b")).to_have_text(["person person", "bicycle bicycle", "person later"])
    expect(tab(".loop img")).to_have_count(3)
    expect(tab(".frame image")).to_have_count(3)
    tab.answer("2")
    tab.saved()
    assert session.memory.entities["person"].extent == (0, 49)


def test_a_suggested_box_stands_beside_the_given_one(visit, doubting):
    session = doubting(
        kind="box",
        start=20,
        end=26,
        sightings=[sighted("car", 23)],
        repairs={"no": [ops.SetBoxes(entity="car", boxes=DRIFTED)]},
    )
    tab = visit(session)
    expect(tab(".crop > span")).to_have_text(["Given", "Suggested"])
    for role, x in enumerate(("230", "220")):
        expect(tab(f".crop .role-{role} .outline")).to_have_attribute("x", x)
    tab.press("w")
    tab.shows_frame(23)
    expect(tab('.timeline [data-id="car"] .doubt')).to_have_count(1)
    tab.press("q")
    tab.answer("n")
    tab.saved()
    assert [session.memory.entities["car"].box_at(f)[0] for f in (19, 20, 26, 27)] == [
        230,
        220,
        220,
        230,
    ]


def test_a_missing_object_is_added_with_one_key(visit, doubting):
    session = doubting(
        kind="missing",
        value="car",
        start=20,
        end=26,
        sightings=[{"entity": None, **DRIFTED[3]}],
        repairs={"yes": [ops.AddEntity(label="car", boxes=DRIFTED)]},
    )
    tab = visit(session, "memory")
    tab(".timeline .doubt").click()
    expect(tab("#statement")).to_contain_text("in the suggested box")
    tab.press("q")
    expect(tab(".crop > span")).to_have_text(["Suggested"])
    expect(tab(".frame .guessed")).to_have_count(3)
    tab.answer("y")
    tab.saved()
    assert session.memory.entities["e1"].extent == (20, 26)


def test_trim_remove_fill_and_swap_by_keyboard(visit, session):
    def frames(entity):
        return session.memory.entities[entity].boxes.frames.tolist()

    tab = visit(session, "memory?frame=3")
    tab.select("bicycle")
    with tab.slow("**/edits"):
        tab.press("[")
        tab.go_to(41)
        tab.press("]", "f", *"10", "Tab", *"14", "Enter")
    tab.saved("removed the boxes")
    assert frames("bicycle") == [*range(3, 10), *range(15, 42)]
    expect(
        tab('.timeline [data-id="bicycle"] i.accepted, [data-id="bicycle"] i.escalated')
    ).to_have_count(2)
    tab.go_to(12)
    tab.press("i", "Enter")
    tab.saved("filled the gaps of bicycle on frames 10 to 14")
    tab.choose("s", "car")
    tab.saved("swapped")
    assert (frames("bicycle"), frames("car")) == ([*range(3, 50)], [*range(42)])


def test_the_page_says_which_frames_were_checked_for_what(visit, given):
    session = given(
        ops.Cover(coverage=Coverage(check="jumps", spans=[(0, 29)])),
        ops.Cover(coverage=Coverage(check="drift", spans=[], note="no detector")),
    )
    tab = visit(session, "memory")
    expect(tab(".timeline")).to_contain_text("not checked for drift")
    tab.press("p")
    expect(tab(".coverage li")).to_have_text(
        ["Jumps: checked on frames 0 to 29", "Drift: not checkedNo detector"]
    )


def test_a_spot_check_of_boxes_is_marked_and_gives_its_bound(visit, unchecked):
    car = street_graph()["entities"][2]
    session = unchecked({"entities": [car | {"boxes": car["boxes"][:2]}]})
    tab = visit(session, "memory")
    tab.press("p")
    tab.page.get_by_role("button", name="Spot-check boxes").click()
    for answered in range(2):
        expect(tab(".asking .badge")).to_have_text(f"Spot check of boxes: {answered} of 2 answered")
        tab.answer("y")
    expect(tab(".result")).to_contain_text("at most 77.6% of the boxes are wrong")
