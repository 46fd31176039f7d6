"""A vision-language model on transformers, which answers a probe from its logits."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from ...prompts import prompt, wording
from ...video.pictures import View, render
from ...video.reader import Pixels
from ..cache import DiskCache
from ..protocols import NONE_OF_THESE, Answer, Frames, Probe, Reply, Usage
from .chat import Chat, Passes
from .coarse_encoder import COARSE_PIXELS
from .packed_pass import PACKED_ARCHITECTURES, PackedPass
from .plain_pass import PlainPass
from .runtime import model_type, with_model

DEFAULT_MODEL = "HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
CAPTION_TOKENS = 36
PROBES_PER_PASS = 12
"""Attention grows with the square of the packed length, so a pass is kept short."""
OVERFLOWED = Answer(failure="its scores are not numbers, as happens in half precision")

Choice = tuple[str, list[tuple[str, ...]]]
"""A prompt, and for each of its options the words that mean it."""


class LocalVisionModel:
    def __init__(self, name: str, encodings: DiskCache, coarse_crops: bool = True) -> None:
        self.name = name
        self._coarse_crops = coarse_crops
        self._encodings = encodings

    @property
    def wording(self) -> str:
        # The default is known without transformers, which a run from the cache never loads.
        packed = self.name == DEFAULT_MODEL or model_type(self.name) in PACKED_ARCHITECTURES
        how = str(COARSE_PIXELS) * self._coarse_crops if packed else "plain pass"
        return wording("local_choice", "local_yes_no") + how

    def answer(
        self, probes: Sequence[Probe], frames: Frames, alone: bool = False
    ) -> Iterator[Reply]:
        by_views: dict[tuple[View, ...], list[Probe]] = {}
        for probe in probes:
            by_views.setdefault(probe.views, []).append(probe)
        for views, group in by_views.items():
            pictures = [render(view, frames(view.frame)) for view in views]
            # A whole scene needs every patch. A crop is mostly enlarged anyway.
            coarse = self._coarse_crops and all(view.subjects for view in views)
            scored = [probe for probe in group if probe.kind != "text"]
            calls = [[probe] for probe in group if probe.kind == "text"]
            size = 1 if alone else PROBES_PER_PASS
            calls += [scored[i : i + size] for i in range(0, len(scored), size)]
            for call in calls:
                yield self._call(call, pictures, coarse)

    def _call(self, probes: list[Probe], pictures: list[Pixels], coarse: bool) -> Reply:
        def work(model: Any, processor: Any) -> Reply:
            chat = Chat(processor, len(pictures))
            passes: Passes
            if model.config.model_type in PACKED_ARCHITECTURES:
                passes = PackedPass(model, processor, chat, pictures, coarse, self._encodings)
            else:
                passes = PlainPass(model, processor, chat, pictures)
            if probes[0].kind == "text":
                return _describe(probes[0], passes, processor.tokenizer)
            return _score(probes, passes, chat)

        return with_model(self.name, "AutoModelForImageTextToText", work)


def _describe(probe: Probe, passes: Passes, tokenizer: Any) -> Reply:
    written = passes.write(f"{probe.context} {probe.question}".strip(), CAPTION_TOKENS)
    text = tokenizer.decode(list(written), skip_special_tokens=True).strip()
    whole_sentences = text[: text.rfind(".") + 1] or text
    usage = Usage(calls=1, input_tokens=passes.input_tokens, output_tokens=len(written))
    return Reply({probe: Answer(text=whole_sentences)}, usage)


def _score(probes: list[Probe], passes: Passes, chat: Chat) -> Reply:
    """An option's chance is that of a reply which begins with one of its words."""
    choices = {probe: choices_of(probe) for probe in probes}
    candidates = {
        (question, words): [(question, tokens) for w in words for tokens in chat.spellings(w)]
        for group in choices.values()
        for question, options in group
        for words in options
    }
    log_chances = passes.log_chances([c for ways in candidates.values() for c in ways])

    def likelihood(question: str, words: tuple[str, ...]) -> float:
        return float(np.logaddexp.reduce([log_chances[c] for c in candidates[question, words]]))

    answers = {}
    for probe, group in choices.items():
        found = [[likelihood(question, words) for words in options] for question, options in group]
        answers[probe] = (
            OVERFLOWED if np.isnan(found).any() else Answer(scores=_scores(probe, found))
        )
    return Reply(answers, Usage(calls=1, input_tokens=passes.input_tokens))


def _scores(probe: Probe, log_chances: list[list[float]]) -> dict[str, float]:
    if probe.kind == "each":
        return {
            o: float(softmax(pair)[0]) for o, pair in zip(probe.options, log_chances, strict=True)
        }
    chances = np.exp(log_chances[0]) + 1e-30
    if NONE_OF_THESE in probe.options:
        # The model never says these words. It says something that is not on the list.
        chances[probe.options.index(NONE_OF_THESE)] = max(1 - chances.sum(), 1e-6)
    return dict(zip(probe.options, (chances / chances.sum()).tolist(), strict=True))


def choices_of(probe: Probe) -> list[Choice]:
    def worded(template: str, question: str) -> str:
        return prompt(template, context=probe.context, question=question)

    if probe.kind == "each":
        return [
            (worded("local_yes_no", probe.question.replace("{}", option)), [("yes",), ("no",)])
            for option in probe.options
        ]
    words = [(option, *probe.synonyms.get(option, ())) for option in probe.options]
    return [(worded("local_choice", probe.question), words)]
