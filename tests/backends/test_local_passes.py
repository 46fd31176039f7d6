"""Every local model gives the chances of transformers' own forward pass."""

from functools import cache

import numpy as np
import pytest
from scipy.special import softmax

from impact_cycle.backends.cache import DiskCache
from impact_cycle.backends.local import plain_pass
from impact_cycle.backends.local.packed_pass import PACKED_ARCHITECTURES
from impact_cycle.backends.local.plain_pass import CONTINUED_ARCHITECTURES
from impact_cycle.backends.local.runtime import with_model
from impact_cycle.backends.local.vision import CAPTION_TOKENS, DEFAULT_MODEL, LocalVisionModel
from impact_cycle.backends.protocols import Probe
from impact_cycle.prompts import prompt, wording
from impact_cycle.video.pictures import View

pytestmark = pytest.mark.slow
ARCHITECTURES = (*PACKED_ARCHITECTURES, *CONTINUED_ARCHITECTURES)
PICTURES = [
    np.random.default_rng(0).integers(0, 256, (*sides, 3), np.uint8)
    for sides in [(48, 64), (64, 32)]
]
VIEWS = (View(0), View(1))
WHICH = Probe(VIEWS, "What is it?", ("cat", "cap", "hog", "no"))
WHETHER = Probe(VIEWS, "Is there {}?", ("a dog", "a red bus"), "each")


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    tiny = pytest.importorskip("tests.backends.tiny_vision_models")
    return cache(lambda architecture: tiny.save(architecture, tmp_path_factory.mktemp("model")))


@pytest.fixture
def ask(tmp_path):
    def ask(name, *probes):
        model = LocalVisionModel(name, DiskCache(tmp_path / "encodings.sqlite"))
        replies = model.answer(probes, PICTURES.__getitem__)
        return {probe: answer for reply in replies for probe, answer in reply.answers.items()}

    return ask


def own_inputs(processor, question, reply=""):
    from PIL import Image

    content = [{"type": "image", "image": Image.fromarray(picture)} for picture in PICTURES]
    tiles = hasattr(processor.image_processor, "do_image_splitting")
    return processor.apply_chat_template(
        [{"role": "user", "content": [*content, {"type": "text", "text": question}]}],
        chat_template=processor.chat_template + reply,
        enable_thinking=False,
        tokenize=True,
        return_dict=True,
        return_tensors="pt",
        processor_kwargs={"do_image_splitting": False} if tiles else {},
    )


def own_log_chances(name, question, replies):
    def run(model, processor):
        for reply in replies:
            inputs = own_inputs(processor, question, reply)
            length = len(processor.tokenizer.encode(reply, add_special_tokens=False))
            chances = model(**inputs).logits[0, -length - 1 : -1].log_softmax(-1)
            yield float(chances[range(length), inputs["input_ids"][0, -length:]].sum())

    found = with_model(name, "AutoModelForImageTextToText", lambda *both: list(run(*both)))
    return np.log(softmax(found))


def assert_scored_as_by_its_own_pass(name, ask):
    answers = ask(name, WHETHER, WHICH)
    question = prompt("local_choice", context="", question=WHICH.question)
    expected = own_log_chances(name, question, WHICH.options)
    assert np.log([*answers[WHICH].scores.values()]) == pytest.approx(expected, abs=1e-4)
    for option, chance in answers[WHETHER].scores.items():
        question = prompt("local_yes_no", context="", question=f"Is there {option}?")
        expected = own_log_chances(name, question, ("yes", "no"))
        assert np.log([chance, 1 - chance]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_questions_asked_together_score_as_in_the_models_own_pass(saved, ask, architecture):
    def round_as_the_cache_does(model, _):
        model.model.connector.register_forward_hook(lambda _, __, output: output.half().float())

    if architecture in PACKED_ARCHITECTURES:
        with_model(saved(architecture), "AutoModelForImageTextToText", round_as_the_cache_does)
    assert_scored_as_by_its_own_pass(saved(architecture), ask)


@pytest.mark.parametrize("architecture", ["qwen3_vl", "gemma3"])
def test_so_do_those_of_an_architecture_that_is_not_listed(saved, ask, architecture, monkeypatch):
    monkeypatch.setattr(plain_pass, "CONTINUED_ARCHITECTURES", ())
    assert_scored_as_by_its_own_pass(saved(architecture), ask)


@pytest.mark.parametrize("architecture", CONTINUED_ARCHITECTURES)
def test_a_caption_is_what_the_model_itself_generates(saved, ask, architecture):
    def generate(model, processor):
        inputs = own_inputs(processor, "Describe.")
        whole = model.generate(**inputs, max_new_tokens=CAPTION_TOKENS, do_sample=False)
        written = whole[0, inputs["input_ids"].shape[1] :]
        return processor.tokenizer.decode(written, skip_special_tokens=True).strip()

    name, probe = saved(architecture), Probe(VIEWS, "Describe.", kind="text")
    caption = ask(name, probe)[probe].text
    assert caption and with_model(name, "AutoModelForImageTextToText", generate).startswith(caption)


@pytest.mark.parametrize("architecture", ["smolvlm", "qwen3_vl"])
def test_a_special_token_in_a_label_stays_text(saved, ask, architecture):
    probe = Probe(VIEWS, "Is the <image> {}?", ("</s>",), "each")
    assert 0 < ask(saved(architecture), probe)[probe].scores["</s>"] < 1


def test_only_packed_models_keep_the_replies_that_release_1_cached(saved, tmp_path):
    released, encodings = wording("local_choice", "local_yes_no") + "384", DiskCache(tmp_path / "e")
    names = DEFAULT_MODEL, saved("smolvlm"), saved("qwen3_vl")
    kept = [LocalVisionModel(name, encodings).wording == released for name in names]
    assert kept == [True, True, False]


def test_damaged_encodings_are_worked_out_again(saved, ask, tmp_path):
    before, path = ask(saved("smolvlm"), WHICH), tmp_path / "encodings.sqlite"
    path.write_bytes(path.read_bytes().replace(b"'shape': (", b"'shape': ["))
    assert ask(saved("smolvlm"), WHICH) == before
    path.write_bytes(path.read_bytes()[:5000])
    assert ask(saved("smolvlm"), WHICH) == before
