from impact_cycle.memory.events import events
from impact_cycle.memory.operations import Reject
from tests.support.memories import after, built


def track(key, label, first=0, last=49):
    boxes = [{"frame": frame, "box": [10, 10, 50, 50]} for frame in range(first, last + 1)]
    return {"id": key, "label": label, "boxes": boxes}


def memory_of(*relations, person=(0, 49)):
    fields = "subject", "predicate", "object", "start", "end"
    return built(
        {
            "entities": [track("p", "person", *person), track("c", "cup"), track("b", "bicycle")],
            "relations": [
                {"id": f"r{number}", **dict(zip(fields, relation, strict=True))}
                for number, relation in enumerate(relations)
            ],
        }
    )


def told(memory):
    return [(e.subject, e.verb, e.object, e.frame) for e in events(memory)]


def test_the_ends_of_a_relation_are_events_in_any_word_form():
    memory = memory_of(("c", "held by", "p", 10, 20), ("p", "riding", "b", 30, 49))
    assert told(memory) == [
        ("p", "pick_up", "c", 10),
        ("p", "put_down", "c", 20),
        ("p", "get_on", "b", 30),
    ]


def test_relations_that_meet_are_one_stretch():
    memory = memory_of(("p", "hold", "c", 10, 20), ("p", "drink_from", "c", 18, 35))
    assert told(memory) == [("p", "pick_up", "c", 10), ("p", "put_down", "c", 35)]


def test_who_walks_in_with_a_thing_has_not_picked_it_up():
    memory = memory_of(("p", "carry", "c", 15, 49), person=(15, 49))
    assert told(memory) == [("p", "enter", None, 15)]


def test_a_rejected_relation_gives_no_event():
    memory = memory_of(("p", "hold", "c", 10, 20))
    reject = Reject(claim=memory.claim_of("rel", "r0").id)
    assert told(after(memory, "human_supervisor", reject)) == []
