"""What the terminal says of questions and edits."""

from impact_cycle import edits
from impact_cycle.cli.wording import question_in_words
from impact_cycle.formats.wording import frames_in_words
from impact_cycle.memory.coverage import Coverage
from impact_cycle.memory.questions import question_for
from tests.memory.test_doubts import JOIN, asked  # noqa: F401
from tests.support.scripted import street_graph


def boxes(session, key):
    (entity,) = (e for e in session.graph().entities if e.id == key)
    return {seen.frame: seen.box for seen in entity.boxes}


def test_no_to_a_label_leads_to_the_question_what_it_is(cli, start):
    session = start(street_graph(car="bus"), backend="none", ontology="coco")
    told = cli("answer", session.id, "q-c6", "no").out
    assert "q-c6-what: What is car, if not a bus?" in told and "any label of the ontology" in told
    assert "toothbrush" not in told + cli("questions", session.id).out
    assert "warning: no label fits car" in cli("answer", session.id, "q-c6-what", "no").out
    session.apply(edits.Undo())
    assert cli("answer", session.id, "q-c6-what", "Fire_Hydrant", "--json").json()["warnings"] == []
    assert session.memory.label_of("car") == "fire hydrant"


def test_old_decisions_are_quoted_with_the_labels_of_their_time(cli, start):
    session = start(street_graph(car="bus"), backend="none", ontology="coco")
    accepted = session.record(edits.Accept(claim="c5"))
    session.apply(edits.Rewrite(claim="c6", value="truck"))
    assert session.step(accepted).summary == "accepted “the bus car is really there”"
    (line,) = (n for n in cli("log", session.id, "c5").out.splitlines() if " accept " in n)
    assert "the bus car is really there" in line


def test_an_addition_is_told_with_its_ids_and_so_is_its_undoing(cli, waiting):
    told = cli("add-attribute", waiting.id, "bicycle", "color", "blue", "--new").out
    assert "c10: the bicycle bicycle is blue" in told
    assert "added “the bicycle bicycle is blue”" in cli("undo", waiting.id).out


def test_a_merge_tells_what_it_lost(cli, waiting):
    waiting.apply(edits.Accept(claim="c8"))
    expected = waiting.losses_of(edits.Merge(entity="bicycle", into="person"))
    assert (
        expected
        and cli("merge", waiting.id, "bicycle", "person", "--json").json()["lost"] == expected
    )
    waiting.apply(edits.Undo())
    assert expected[0] in cli("merge", waiting.id, "bicycle", "person").out


def test_ranges_of_frames_are_edited(cli, waiting):
    person, car = boxes(waiting, "person"), boxes(waiting, "car")
    told = cli("swap", waiting.id, "person", "car", 20).out
    assert "swapped the boxes of person and car from frame 20" in told
    assert boxes(waiting, "person") == person | {f: box for f, box in car.items() if f >= 20}
    cli("trim", waiting.id, "car", 2, 8)
    cli("remove-boxes", waiting.id, "car", 4, 6)
    assert list(boxes(waiting, "car")) == [2, 3, 7, 8]
    assert "filled the gaps of car on frames 5 to 9" in cli("fill", waiting.id, "car", 5, 9).out
    assert list(boxes(waiting, "car")) == [2, 3, 5, 6, 7, 8]
    refused = cli("trim", waiting.id, "car", 30, 40)
    assert (refused.code, "no box" in refused.err) == (2, True)


def test_a_doubt_says_where_to_look_and_what_each_answer_does(asked):  # noqa: F811
    _, *lines = question_in_words(asked, question_for(asked, asked.claims[JOIN.claim]))
    assert lines == [
        "  look at a on frame 11, at [0, 0, 9, 9]",
        "  look at x on frame 0, at [0, 0, 9, 9]",
        "  look at b on frame 12, at [0, 0, 9, 9]",
        "  answers, for frames 11 to 12: yes / no / 2",
        "  yes joins x to a",
        "  2 joins b to a",
    ]


def test_the_status_says_which_frames_were_checked(cli, waiting, asked, monkeypatch):  # noqa: F811
    coverage = [*asked.coverage(), Coverage(check="boxes", spans=(), note="why")]
    monkeypatch.setattr(type(asked), "coverage", lambda _: coverage)
    told = cli("lock", waiting.id, "c1").out
    assert "checked for ids on frames 0 to 49\n  not checked for boxes (why)" in told
    assert cli("status", waiting.id, "--json").json()["coverage"][0]["spans"] == [[0, 49]]
    assert frames_in_words([(n, n + 1) for n in range(0, 60, 10)]) == "12 frames between 0 and 51"
