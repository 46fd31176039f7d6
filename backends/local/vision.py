"""A vision-language model on transformers, which answers a probe from its logits."""

import inspect
import io
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.special import softmax

from ...prompts import prompt, wording
from ...video.pictures import View, render
from ...video.reader import Pixels
from ..cache import DiskCache, digest, picture_digest
from ..protocols import NONE_OF_THESE, Answer, Frames, Probe, Reply, Usage
from .coarse_encoder import COARSE_PIXELS, can_encode_coarsely, encode_coarsely
from .runtime import with_model
from .token_tree import TokenTree

CAPTION_TOKENS = 36
PROBES_PER_PASS = 12
"""Attention grows with the square of the packed length, so a pass is kept short."""
PLACEHOLDER = "\u2063"

Choice = tuple[str, list[tuple[str, ...]]]
"""A prompt, and for each of its options the words that mean it."""


class LocalVisionModel:
    def __init__(self, name: str, encodings: DiskCache, coarse_crops: bool = True) -> None:
        self.name = name
        self.wording = wording("local_choice", "local_yes_no") + str(COARSE_PIXELS) * coarse_crops
        self._coarse_crops = coarse_crops
        self._encodings = encodings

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
            look = _Look(model, processor, pictures, coarse, self._encodings)
            return look.describe(probes[0]) if probes[0].kind == "text" else look.score(probes)

        return with_model(self.name, "AutoModelForImageTextToText", work)


class _Look:
    """One call to the model about a fixed set of pictures."""

    def __init__(
        self, model: Any, processor: Any, pictures: list[Pixels], coarse: bool, cache: DiskCache
    ) -> None:
        import torch

        self._model, self._processor, self._cache = model, processor, cache
        self._coarse = coarse and can_encode_coarsely(model)
        # The chat is laid out once around a placeholder, and questions are spliced in as tokens.
        content = [*({"type": "image"} for _ in pictures), {"type": "text", "text": PLACEHOLDER}]
        chat = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        opening, closing = chat.split(PLACEHOLDER)
        self._opening: list[int] = self._process(opening, pictures)["input_ids"][0].tolist()
        self._closing: list[int] = processor.tokenizer.encode(closing, add_special_tokens=False)
        self._space = "" if closing[-1:].isspace() else " "
        self._features = torch.cat([self._encode(picture) for picture in pictures])

    def _process(self, text: str, pictures: list[Pixels]) -> Any:
        from PIL import Image

        # Tiling would multiply the encoder's work by up to 17, for a crop that is small anyway.
        tiles = hasattr(self._processor.image_processor, "do_image_splitting")
        return self._processor(
            text=text,
            images=[Image.fromarray(picture) for picture in pictures],
            return_tensors="pt",
            **({"do_image_splitting": False} if tiles else {}),
        )

    def _encode(self, picture: Pixels) -> Any:
        """The encoder is most of a call's time, so its result is kept for later questions."""
        import torch

        model = self._model
        key = digest(model.name_or_path, picture_digest(picture), *[COARSE_PIXELS] * self._coarse)
        stored = self._cache.get(key)
        if stored is None:
            inputs = self._process(self._processor.image_token, [picture])
            inputs = inputs.to(model.device, model.dtype)
            if self._coarse:
                features = encode_coarsely(model, inputs["pixel_values"][0])
            else:
                accepted = inspect.signature(model.get_image_features).parameters
                output = model.get_image_features(**{k: inputs[k] for k in accepted if k in inputs})
                features = torch.cat([part.flatten(0, -2) for part in output.pooler_output])
            buffer = io.BytesIO()
            np.save(buffer, features.half().cpu().numpy())
            stored = buffer.getvalue()
            self._cache.put({key: stored})
        return torch.from_numpy(np.load(io.BytesIO(stored))).to(model.device, model.dtype)

    def _tokens(self, text: str) -> list[int]:
        # A label such as "<image>" stays text.
        tokenizer = self._processor.tokenizer
        return list(tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True))

    def _spellings(self, word: str) -> list[list[int]]:
        """As given, and in whatever other letter case is a single token and so costs nothing."""
        given, *others = dict.fromkeys([word, word.capitalize(), word.upper()])
        free = (self._tokens(self._space + other) for other in others)
        return [self._tokens(self._space + given), *(tokens for tokens in free if len(tokens) == 1)]

    def _chat(self, question: str) -> list[int]:
        return self._opening + self._tokens(question) + self._closing

    def _embed(self, tokens: list[int]) -> Any:
        import torch

        ids = torch.tensor(tokens, device=self._model.device)
        embeddings = self._model.get_input_embeddings()(ids)
        embeddings[ids == self._model.config.image_token_id] = self._features
        return embeddings[None]

    def describe(self, probe: Probe) -> Reply:
        tokens = self._chat(f"{probe.context} {probe.question}".strip())
        written = self._model.generate(
            inputs_embeds=self._embed(tokens), max_new_tokens=CAPTION_TOKENS, do_sample=False
        )[0]
        text = self._processor.tokenizer.decode(written, skip_special_tokens=True).strip()
        whole_sentences = text[: text.rfind(".") + 1] or text
        usage = Usage(calls=1, input_tokens=len(tokens), output_tokens=len(written))
        return Reply({probe: Answer(text=whole_sentences)}, usage)

    def score(self, probes: list[Probe]) -> Reply:
        choices = [_choices(probe) for probe in probes]
        chances, tokens = self._chances([choice for group in choices for choice in group])
        answers = {}
        for probe, group in zip(probes, choices, strict=True):
            mine, chances = chances[: len(group)], chances[len(group) :]
            answers[probe] = Answer(scores=_scores(probe, mine))
        return Reply(answers, Usage(calls=1, input_tokens=tokens))

    def _chances(self, choices: list[Choice]) -> tuple[list[list[float]], int]:
        """For each prompt, the chance that the reply begins with each option's words, as a log."""
        import torch

        tree = TokenTree()
        paths: dict[tuple[str, str], list[tuple[list[int], list[int]]]] = {}
        for question, options in choices:
            end = tree.add(self._chat(question))[-1]
            for word in (word for words in options for word in words):
                paths[question, word] = [
                    ([end, *tree.add(tokens[:-1], end)], tokens) for tokens in self._spellings(word)
                ]
        read = sorted({place for ways in paths.values() for places, _ in ways for place in places})
        row = {place: index for index, place in enumerate(read)}
        device, dtype = self._model.device, self._model.dtype
        hidden = torch.from_numpy(~tree.visibility()).to(device)
        logits = self._model(
            inputs_embeds=self._embed(tree.tokens),
            attention_mask=(hidden.to(dtype) * torch.finfo(dtype).min)[None, None],
            position_ids=torch.tensor([tree.depths], device=device),
            logits_to_keep=torch.tensor(read, device=device),
            use_cache=False,
        ).logits[0]
        log_chance = logits.float().log_softmax(-1).cpu().numpy()

        def likelihood(question: str, words: tuple[str, ...]) -> float:
            ways = (way for word in words for way in paths[question, word])
            each = [log_chance[[row[p] for p in places], tokens].sum() for places, tokens in ways]
            return float(np.logaddexp.reduce(each))

        return [
            [likelihood(question, words) for words in options] for question, options in choices
        ], len(tree.tokens)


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


def _choices(probe: Probe) -> list[Choice]:
    def worded(template: str, question: str) -> str:
        return prompt(template, context=probe.context, question=question)

    if probe.kind == "each":
        return [
            (worded("local_yes_no", probe.question.replace("{}", option)), [("yes",), ("no",)])
            for option in probe.options
        ]
    words = [(option, *probe.synonyms.get(option, ())) for option in probe.options]
    return [(worded("local_choice", probe.question), words)]
