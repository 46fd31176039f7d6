"""Graph and ontology files as people and editors save them."""

import json
import unicodedata

import pytest

from impact_cycle import InputError
from impact_cycle.formats.ontology_file import load_ontology
from impact_cycle.memory.ontology import Ontology
from impact_cycle.memory.projection import scene_graph
from tests.support import annotated
from tests.support.annotated import imported, saved
from tests.support.scripted import street_graph

CLEAN = Ontology(
    labels=["café table", "dog"],
    predicates=["on", "no"],
    synonyms={"dog": ["puppy"]},
    groups={"all": ["café table", "dog"]},
    exclusions=[["on", "no"]],
)
TYPED = {
    "o.toml": """Labels = [" café  table ", "dog", "Dog", ""]
PREDICATES = ["on", "no",]
exclusions = [["On", "NO"]]
[Synonyms]
DOG = "puppy"
[groups]
all = ["Café_Table", "dog "]
""",
    "o.YML": """labels :
  - café table
  - dog   # a comment
predicates: [on, no]
attributes:
synonyms: {Dog: [puppy]}
groups: {all: [CAFÉ TABLE, dog]}
exclusions: [[on, no]]
""",
    "o.json": json.dumps(CLEAN.to_json() | {"attributes": None}, ensure_ascii=False, indent=1),
}


@pytest.mark.parametrize("name", TYPED)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("accents", ["NFC", "NFD"])
def test_an_ontology_as_typed_is_the_clean_one(tmp_path, name, encoding, accents):
    text = unicodedata.normalize(accents, TYPED[name]).replace("\n", "\r\n")
    assert load_ontology(str(saved(tmp_path / name, text.encode(encoding)))) == CLEAN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lables: [dog]\npredicates: []", "did you mean 'labels'"),
        ("predicates: [on]", "`labels` is missing"),
        ("labels: dog, cat\npredicates: []", "must be a list"),
        ("labels: [dog]\npredicates: []\nsynonyms: {dogg: [pup]}", "did you mean 'dog'"),
        ("- dog\n- cat", "has the lists"),
        ("\n", "is empty"),
    ],
)
def test_a_wrong_ontology_is_named(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"o.yaml: .*{cause}"):
        load_ontology(str(saved(tmp_path / "o.yaml", text)))


def test_what_the_ontology_lacks_is_asked_about(world, start, tmp_path):
    ontology = str(saved(tmp_path / "o.toml", 'labels = ["person", "bicycle", "bus"]'))
    session = start(street_graph(), ontology=ontology)
    assert "each use is a question: car, ride, left_of" in session.status().warnings[0]
    label = session.memory.claim_of("label", "car").id
    (question,) = (question for question in session.questions() if question.claim == label)
    assert sum(question.kind == "rel" for question in session.questions()) == 2
    session.answer(question.id, "bus")
    assert session.memory.label_of("car") == "bus"
    assert not start(ontology=ontology).graph().relations


def test_a_graphs_own_spelling_replaces_the_ontologys(start, tmp_path):
    ontology = {"labels": ["Person", "BICYCLE", "car", "bus"], "predicates": ["Ride", "left of"]}
    ontology["attributes"] = {"Color": ["Blue", "red"]}
    session = start(
        street_graph(), ontology=str(saved(tmp_path / "o.json", ontology)), backend="none"
    )
    assert session.memory.ontology.labels == ("person", "bicycle", "car", "bus")
    assert session.memory.ontology.predicates == ("ride", "left_of")
    assert session.memory.ontology.attributes == {"color": ("blue", "red")}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", ["json", "xml"])
def test_annotations_with_a_byte_order_mark_and_crlf(tmp_path, encoding, kind):
    if kind == "json":
        text = json.dumps(street_graph(car="café"), ensure_ascii=False, indent=1)
    else:
        text = annotated.cvat().replace("bicycle", "café").replace("><", ">\n<")
    clean = scene_graph(imported(saved(tmp_path / "clean", text)))
    text = text.replace("\n", "\r\n").replace("utf-8", encoding.removesuffix("-sig"))
    assert scene_graph(imported(saved(tmp_path / "saved", text.encode(encoding)))) == clean
    assert clean.entities[-1].label == "café"


def test_null_is_absent_and_a_newer_graph_file_is_named(tmp_path):
    graph = {"entities": [{"id": 1, "label": "dog", "boxes": None}], "relations": None}
    assert list(imported(saved(tmp_path / "g", graph)).entities) == ["1"]
    with pytest.raises(InputError, match="newer release"):
        imported(saved(tmp_path / "g", graph | {"version": 2}))
