import pytest

from impact_cycle import InputError
from impact_cycle.formats.example_folder import find_examples
from tests.support.yard import Yard, save_example


def classes_in(folder, *files):
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        (folder / file).touch()
    pictures, warnings = find_examples(folder)
    return {name: len(own) for name, own in pictures.items()}, warnings


@pytest.mark.parametrize(
    "files",
    [
        ["café/1.jpg", "café/2.png", "pallet/1.jpg"],
        ["cafe\u0301/1.JPG", "café /2.jpeg", "pallet/day 1/a.webp"],
        ["set/café/1.jpg", "set/café/2.jpg", "set/pallet/1.jpg", "__MACOSX/set/pallet/._1.jpg"],
        ["train/café/1.jpg", "valid/CAFÉ/1.jpg", "train/pallet/1.jpg", "train/pallet/Thumbs.db"],
        ["café/train/1.jpg", "café/val/1.jpg", "pallet/1.jpg", ".DS_Store", "pallet/._1.jpg"],
    ],
)
def test_folders_as_people_save_them(tmp_path, files):
    assert classes_in(tmp_path, *files) == ({"café": 2, "pallet": 1}, [])


def test_what_is_passed_over_is_named(tmp_path):
    found, warnings = classes_in(tmp_path, "cone/1.jpg", "cover.jpg", "pallet/notes.txt")
    assert found == {"cone": 1}
    assert [w.rpartition(": ")[2] for w in warnings] == ["cover.jpg", "pallet/notes.txt", "pallet"]


@pytest.mark.parametrize(
    ("files", "cause"), [([], "holds no picture"), (["cone_1.jpg"], "in no subfolder")]
)
def test_a_folder_without_classes_is_refused(tmp_path, files, cause):
    with pytest.raises(InputError, match=cause):
        classes_in(tmp_path, *files)


def test_a_bad_folder_leaves_the_earlier_examples(tmp_path):
    teach, folder = Yard(tmp_path).workspace.teach, tmp_path / "classes"
    save_example(folder / "cone" / "1.png", "cone")
    (folder / "cone" / "2.jpg").write_bytes(b"not a picture")
    assert "2.jpg" in teach(folder).warnings[0]
    twin = save_example(folder / "pallet" / "1.png", "cone")
    with pytest.raises(InputError, match="one picture in two classes"):
        teach(folder)
    twin.write_bytes(b"")
    with pytest.raises(InputError, match="no picture of the class 'pallet'"):
        teach(folder)
    assert [(own.name, own.examples) for own in teach().classes] == [("cone", 1)]
