import pytest

from impact_cycle.memory import lexicon
from impact_cycle.memory.ontology import BUILT_IN, Ontology


@pytest.mark.parametrize(
    ("words", "key", "reverse"),
    [
        ("holding", "hold", False),
        ("Holds", "hold", False),
        ("held by", "hold", True),
        ("is being held by", "hold", True),
        ("heldBy", "hold", True),
        ("sit_on", "sit_on", False),
        ("sat on by", "sit_on", True),
        ("lay on", "lie_on", False),
        ("took", "pick_up", False),
        ("covered_by", "cover", True),
        ("to the left of", "left_of", False),
        ("walked by", "walk_by", False),
        ("juggles", "juggle", False),
        ("juggled by", "juggle", True),
    ],
)
def test_a_predicate_in_any_word_form(words, key, reverse):
    assert lexicon.canonical(words) == (key, reverse)


def test_a_passive_has_its_roles_exchanged():
    held = lexicon.predicate("held_by")
    assert held.phrase == "held by"
    assert held.plausible("cup", "person")
    assert not held.plausible("person", "cup")


def test_a_manner_keeps_its_place():
    known = lexicon.predicate("run_behind")
    assert (known.phrase, known.implies) == ("running behind", ("behind",))


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_built_in_predicate_is_known(name):
    assert [p for p in Ontology.built_in(name).predicates if not lexicon.is_predicate(p)] == []


def test_the_lexicon_refers_only_to_its_own_predicates():
    for name in {p for each in BUILT_IN for p in Ontology.built_in(each).predicates}:
        known = lexicon.predicate(name)
        named = filter(None, [known.converse, known.begins, known.ends, *known.implies])
        assert all(lexicon.predicate(key).key == key for key in named if lexicon.is_predicate(key))
        assert not known.converse or lexicon.predicate(known.converse).converse == known.key
