import pytest

from tests.support.annotated import STREET, imported, saved


@pytest.fixture
def load(tmp_path):
    return lambda document, video=STREET: imported(saved(tmp_path / "labels.dat", document), video)
