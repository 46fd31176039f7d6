"""A format of the user's own is read, written and listed like ours."""

import pytest

from impact_cycle import InputError, Session, Settings
from impact_cycle.formats import registry
from impact_cycle.formats.format import Format
from impact_cycle.formats.registry import format_names, register_format


def read(text, job):
    return {"entities": [{"id": n, "label": name} for n, name in enumerate(text.split()[1:])]}


def write(job):
    job.omit_relations()
    return " ".join(["LABELS", *(entity.label for entity in job.graph.entities)]).encode()


LABELS = Format(
    name="labels",
    suffix=".labels",
    recognises=lambda document: isinstance(document, str) and document.startswith("LABELS"),
    read=read,
    write=write,
    join=lambda parts: b"\n".join(part.content for part in parts),
)


@pytest.fixture(autouse=True)
def own_table(monkeypatch):
    monkeypatch.setattr(registry, "_FORMATS", dict(registry._FORMATS))


def test_a_registered_format_goes_in_and_out(cli, street_video, tmp_path):
    register_format(LABELS)
    (path := tmp_path / "street.labels").write_text("LABELS dog cat")
    session = Session.create(street_video, graph=path, settings=Settings(backend="none"))
    session.run()
    assert session.export("Labels").files == {"street.labels": b"LABELS dog cat"}
    assert cli("export", "--all", "--format", "labels", "-o", "-").out == "LABELS dog cat\n"
    del registry._FORMATS["labels"]
    assert "what your labels file held" in session.export("coco").left_out[0]


@pytest.mark.parametrize(
    ("format", "cause"),
    [
        (Format(name="coco", write=write), "already a format"),
        (Format(name="My Format", write=write), "name is like"),
        (Format(name="idle"), "needs `read`"),
    ],
)
def test_a_format_that_could_not_be_used_is_refused(format, cause):
    with pytest.raises(InputError, match=cause):
        register_format(format)


def test_the_commands_help_lists_every_format(cli):
    words = cli("export", "--help").out.replace(",", " ").replace(".", " ").split()
    assert set(format_names()) <= set(words)
