"""What keeps a large memory quick must never change what it says."""

from hypothesis import given
from hypothesis import strategies as st

from impact_cycle.memory.provenance import difference, patched
from impact_cycle.storage.langgraph_internals.serializer import PackingSerializer
from tests.support.memories import built

LISTS = st.lists(st.integers(0, 1), max_size=6)


@given(st.integers(0, 40), LISTS, LISTS, st.integers(0, 40))
def test_a_change_to_a_list_goes_both_ways(head, old, new, tail):
    one, other = ({"id": "e1", "boxes": [0] * head + part + [1] * tail} for part in (old, new))
    leaving, arriving = difference(one, other)
    assert patched(one, leaving, arriving) == other
    assert patched(other, arriving, leaving) == one


def test_a_large_value_is_packed_and_a_small_one_is_not():
    serializer, large = PackingSerializer(), [built().stored] * 5
    kind, data = serializer.dumps_typed(large)
    assert kind == "zlib+msgpack" and serializer.loads_typed((kind, data)) == large
    assert serializer.dumps_typed({"a": 1})[0] == "msgpack"
