"""A folder of frames is a video."""

import shutil

import pytest
from PIL import Image

from impact_cycle import InputError, Session, Settings
from impact_cycle.video.ingest import ingest
from impact_cycle.video.working_copy import WorkingCopy
from tests.support.videos import number_on, numbered

SEQINFO = "[Sequence]\nname=walk\nimDir=img1\nframeRate=10\nseqLength=12\nimExt=.jpg\n"


def frames(folder, numbers=range(1, 13), name="{}.jpg"):
    folder.mkdir(parents=True)
    for number in numbers:
        Image.fromarray(numbered(number)).save(folder / name.format(number))
    return folder


def sequence(folder, seqinfo=SEQINFO):
    frames(folder / "img1", name="{:06}.jpg")
    (folder / "seqinfo.ini").write_bytes(
        seqinfo if isinstance(seqinfo, bytes) else seqinfo.encode()
    )
    (folder / "gt").mkdir()
    (folder / "gt" / "gt.txt").write_text("1,1,10,10,30,40,1,1,1\n2,1,12,10,30,40,1,1,1\n")
    return folder


def test_frames_come_in_the_order_of_their_numbers_and_outlive_their_folder(tmp_path):
    folder, copy = frames(tmp_path / "walk"), tmp_path / "copy.mp4"
    (folder / "._1.jpg").write_bytes(b"left by macOS")
    footage = ingest(folder, copy, fps=10)
    shutil.rmtree(folder)
    assert (footage.frames, footage.time_of(11), footage.flaws) == (12, 1.1, ())
    shown = WorkingCopy(copy, footage).exact_frames(range(12))
    assert [number_on(picture) for _, picture in shown] == list(range(1, 13))


@pytest.mark.parametrize(
    "seqinfo",
    [
        SEQINFO.encode("utf-8-sig"),
        SEQINFO.replace("\n", " \r\n").replace("=", " = ").encode("utf-16"),
    ],
)
@pytest.mark.parametrize("below", ["", "img1"])
def test_a_sequence_has_its_rate_and_its_name(tmp_path, store, seqinfo, below):
    video = sequence(tmp_path / "walk", seqinfo) / below
    session = Session.create(
        video, settings=Settings(backend="none"), graph=tmp_path / "walk/gt/gt.txt"
    )
    session.run()
    assert (session.memory.footage.rate, [*session.export("mot").files]) == (10, ["walk.mot.txt"])
    session.delete()
    assert not list((store / "media").iterdir())


def test_what_is_wrong_with_a_folder_is_named(tmp_path):
    folder = frames(tmp_path / "walk", [1, 2, 5, 6])
    with pytest.raises(InputError, match=r"walk: .*give --fps or add a seqinfo\.ini"):
        ingest(folder, None)
    assert "jump after 2.jpg" in ingest(folder, None, fps=5).flaws[0]
    Image.new("RGB", (64, 64)).save(folder / "7.jpg")
    with pytest.raises(InputError, match=r"7\.jpg is 64x64, but the frames before it are 160x96"):
        ingest(folder, None, fps=5)
    with pytest.raises(InputError, match=r"frameRate in seqinfo\.ini is 'fast'"):
        ingest(sequence(tmp_path / "run", SEQINFO.replace("=10", "=fast")), None)


def test_a_batch_takes_each_folder_for_one_video(cli, tmp_path):
    for name in "ab":
        sequence(tmp_path / "set" / name)
    frames(tmp_path / "set" / "plain")
    (tmp_path / "set" / "a.txt").write_text("A person walks.")
    options = "--graphs", tmp_path / "set", "--backend", "none", "--json", "--fps", 5
    rows = cli("batch", tmp_path / "set", *options).json()
    graphs = [str(tmp_path / "set" / name / "gt" / "gt.txt") for name in "ab"]
    assert [row["file"] for row in rows] == ["a", "b", "plain"]
    assert [row["graph"] for row in rows] == [*graphs, None]
