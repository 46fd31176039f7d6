"""The real default segmenter, on a small square. The first run downloads it."""

import pytest

from impact_cycle import BackendError
from impact_cycle.backends.cache import DiskCache
from impact_cycle.backends.local.segmenter import DEFAULT_SEGMENTER, LocalSegmenter
from impact_cycle.backends.segmenting import Pointing
from impact_cycle.memory.geometry import iou
from tests.support.scripted import draw, street

pytestmark = pytest.mark.slow


def test_it_outlines_and_follows_a_block_and_encodes_a_picture_once(tmp_path, monkeypatch):
    segmenter = LocalSegmenter(DEFAULT_SEGMENTER, 256, DiskCache(tmp_path / "encodings.sqlite"))
    first, later = draw(street(0)), draw(street(8))
    mask = segmenter.outline(first, Pointing(street(0)["person"]))
    found = segmenter.follower([(first, mask)] * 2).find(later)
    assert iou(found.bounds, street(8)["person"]) > 0.8

    segmenter.with_model(
        lambda model, _: monkeypatch.setattr(model.vision_encoder, "forward", None)
    )
    assert segmenter.outline(later, Pointing(inside=((270, 130),))).fits(street(8)["car"])


def test_another_kind_of_model_is_named(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    segmenter = LocalSegmenter(str(tmp_path), 256, DiskCache(tmp_path / "encodings.sqlite"))
    with pytest.raises(BackendError, match="it is a bert model, not SAM 2"):
        segmenter.outline(draw(street(0)), Pointing(street(0)["car"]))
