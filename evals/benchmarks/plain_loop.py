"""The yardstick for local verification: one `generate` for each prompt, as a first script does."""

import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from PIL import Image

from ...backends.local.runtime import with_model
from ...backends.local.vision import DEFAULT_MODEL
from ...video.reader import Pixels

MODEL = DEFAULT_MODEL, "AutoModelForImageTextToText"


class Prompt(NamedTuple):
    pictures: list[Pixels]
    text: str
    reply_tokens: int

    @property
    def kind(self) -> tuple[int, int]:
        """What its time depends on."""
        return len(self.pictures), self.reply_tokens


class EncoderClock:
    def __init__(self, exact: bool) -> None:
        self.seconds = 0.0
        encoder = with_model(*MODEL, lambda model, _: model.model.vision_model.encoder, exact=exact)
        encoder.register_forward_pre_hook(self._start)
        encoder.register_forward_hook(self._stop)

    def _start(self, *_: object) -> None:
        self.seconds -= time.perf_counter()

    def _stop(self, *_: object) -> None:
        self.seconds += time.perf_counter()


class PlainLoop:
    """Times a random sample of the prompts, with at least one of each kind, in float32."""

    def __init__(self, prompts: Sequence[Prompt], sample: int) -> None:
        drawn = Random(0).sample(prompts, min(sample, len(prompts)))
        unsampled = {p.kind: p for p in prompts if p.kind not in {d.kind for d in drawn}}
        self.waiting = [*drawn, *unsampled.values()]
        self.seconds = 0.0
        self._times: defaultdict[tuple[int, int], list[float]] = defaultdict(list)
        self.encoder = EncoderClock(exact=True)

    def ask_one(self) -> None:
        if self.waiting:
            with_model(*MODEL, self._ask, exact=True)

    def _ask(self, model: Any, processor: Any) -> None:
        pictures, text, tokens = prompt = self.waiting.pop()
        begun = time.perf_counter()
        content = [*({"type": "image"} for _ in pictures), {"type": "text", "text": text}]
        chat = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        images = [Image.fromarray(picture) for picture in pictures]
        inputs = processor(text=chat, images=images, do_image_splitting=False, return_tensors="pt")
        model.generate(**inputs.to(model.device), max_new_tokens=tokens, do_sample=False)
        self._times[prompt.kind].append(seconds := time.perf_counter() - begun)
        self.seconds += seconds

    def seconds_for(self, prompts: Sequence[Prompt]) -> float:
        kinds = Counter(prompt.kind for prompt in prompts)
        return sum(number * fmean(self._times[kind]) for kind, number in kinds.items())
