import pytest

from impact_cycle import Workspace
from tests.support.scripted import street_graph


@pytest.fixture
def streets(start):
    """Two sessions. In the second, the bicycle is labelled as a car too."""
    graphs = street_graph(), street_graph(bicycle="car")
    return [
        start(g, backend="none", ontology="coco", method={"check_tracks": False}) for g in graphs
    ]


@pytest.fixture
def dataset(streets):
    return Workspace().dataset
