"""Zero-shot detectors with random weights: the path from labels to boxes, not their quality."""

import string

import pytest

from impact_cycle.backends.local import detector as local_detector
from impact_cycle.backends.local.detector import LocalDetector
from impact_cycle.backends.local.runtime import with_model
from tests.support import scripted

pytestmark = pytest.mark.slow
SMALL = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1}
SMALL |= {"num_attention_heads": 2}
LABELS = ["hot dog", "dog", "St. Bernard", "cat", "traffic light"]


def tiny_owl(transformers):
    letters = [*string.ascii_lowercase, "."]
    words = ["!", *letters, *(f"{x}</w>" for x in letters), "<|startoftext|>", "<|endoftext|>"]
    vocabulary = {word: number for number, word in enumerate(words)}
    tokenizer = transformers.CLIPTokenizer(vocab=vocabulary, merges=[], pad_token="!")
    config = transformers.Owlv2Config(
        text_config=SMALL | {"vocab_size": len(words)},
        vision_config=SMALL | {"image_size": 64, "patch_size": 16},
        projection_dim=32,
    )
    pictures = transformers.Owlv2ImageProcessor(size={"height": 64, "width": 64})
    processor = transformers.Owlv2Processor(pictures, tokenizer)
    return transformers.Owlv2ForObjectDetection(config), processor


def tiny_dino(transformers):
    # The model knows BERT's special tokens by their numbers.
    words = [f"[unused{number}]" for number in range(1030)]
    words[0], words[100:104], words[1012] = "[PAD]", ["[UNK]", "[CLS]", "[SEP]", "[MASK]"], "."
    words += ["hot", "dog", "st", "bern", "##ard", "cat", "traffic", "light"]
    tokenizer = transformers.BertTokenizer(vocab={word: n for n, word in enumerate(words)})
    config = transformers.GroundingDinoConfig(
        backbone_config=transformers.SwinConfig(
            embed_dim=8, depths=[1] * 4, num_heads=[1] * 4, window_size=2, out_indices=[2, 3, 4]
        ),
        text_config=transformers.BertConfig(vocab_size=len(words), **SMALL),
        d_model=32,
        encoder_layers=1,
        decoder_layers=2,
        encoder_ffn_dim=32,
        decoder_ffn_dim=32,
        num_queries=10,
        max_text_len=12,
    )
    size = {"shortest_edge": 128, "longest_edge": 256}
    pictures = transformers.GroundingDinoImageProcessor(size=size)
    processor = transformers.GroundingDinoProcessor(pictures, tokenizer)
    return transformers.GroundingDinoForObjectDetection(config), processor


def saved(build, folder):
    transformers = pytest.importorskip("transformers")
    transformers.set_seed(0)
    for part in build(transformers):
        part.save_pretrained(folder)
    return LocalDetector(str(folder))


@pytest.mark.parametrize("build", [tiny_owl, tiny_dino])
def test_it_proposes_the_labels_that_it_is_given(build, tmp_path):
    detector = saved(build, tmp_path)
    found, usage = detector.detect(scripted.draw(scripted.street(0)), LABELS)
    assert detector.open_vocabulary and usage.calls == 1
    assert found and {detection.label for detection in found} <= set(LABELS)
    assert all(0 <= detection.score <= 1 for detection in found)


def test_grounding_dino_reads_a_long_list_in_parts_and_names_boxes_by_their_best_token(tmp_path):
    detector, picture = saved(tiny_dino, tmp_path), scripted.draw(scripted.street(0))
    texts = []

    def rig(model, processor):
        def favour_bernard(_, __, inputs, outputs):
            tokens = processor.tokenizer.convert_ids_to_tokens(inputs["input_ids"][0])
            texts.append(" ".join(tokens))
            outputs.logits.fill_(-9)
            if "##ard" in tokens:
                outputs.logits[0, 0, tokens.index("##ard")] = -0.8473
                outputs.pred_boxes[0, 0] = outputs.pred_boxes.new_tensor([0.5, 0.5, 0.5, 0.2])

        model.register_forward_hook(favour_bernard, with_kwargs=True)

    with_model(detector.name, "AutoModelForZeroShotObjectDetection", rig)
    (found,), _ = detector.detect(picture, LABELS)
    assert texts == [
        "[CLS] hot dog . dog . st bern ##ard . [SEP]",
        "[CLS] cat . traffic light . [SEP]",
    ]
    assert (found.label, found.score, found.box) == ("St. Bernard", 0.5, (80, 72, 240, 108))


def test_the_default_detector_is_known_without_loading_it(monkeypatch):
    monkeypatch.delattr(local_detector, "model_type")
    assert not LocalDetector(local_detector.DEFAULT_DETECTOR).open_vocabulary


def test_a_detectors_classes_are_read_without_its_weights(tmp_path):
    transformers = pytest.importorskip("transformers")
    classes = {0: "N/A", 1: "person", 2: "tvmonitor", 26: "hat"}
    transformers.RTDetrConfig(id2label=classes).save_pretrained(tmp_path / "closed")
    transformers.Owlv2Config().save_pretrained(tmp_path / "open")
    assert local_detector.class_names(str(tmp_path / "closed")) == ("person", "tvmonitor", "hat")
    transformers.RTDetrConfig(id2label=classes | {90: "toothbrush"}).save_pretrained(tmp_path)
    assert local_detector.class_names(str(tmp_path)) == ("person", "tvmonitor", "toothbrush")
    assert local_detector.class_names(str(tmp_path / "open")) is None
