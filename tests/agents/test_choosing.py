"""What the vision model adds to the relations that tracks show."""

import pytest

from impact_cycle.backends.protocols import Answer
from tests.support.scripted import FRAMES, street


def with_a_book():
    def boxes(place):
        return [{"frame": frame, "box": place(street(frame)["person"])} for frame in range(FRAMES)]

    book = boxes(lambda box: (box[0] + 10, 65, box[0] + 25, 80))
    return {
        "entities": [
            {"id": "person", "label": "person", "boxes": boxes(tuple)},
            {"id": "book", "label": "book", "boxes": book},
        ]
    }


@pytest.mark.parametrize(("others", "chosen"), [(0.05, True), (0.95, False)])
def test_a_predicate_is_chosen_only_if_it_stands_out(world, start, others, chosen):
    def says(probe):
        if "reading" in probe.options:
            return Answer(scores=dict.fromkeys(probe.options, others) | {"reading": 0.96})
        return None

    world.model.before_call = says
    memory = start(with_a_book(), extend=True, method={"check_tracks": False}).memory
    said = {memory.claim_of("rel", key).value for key in memory.relations}
    assert "hold" in said and ("read" in said) == chosen
    first = next(probe for probe in world.model.asked if "reading" in probe.options)
    assert len(first.views) == 2
    assert [claim.value for claim in memory.claims_of("attr", "person")] == ["standing"]
