"""Each question through the model's own processor and forward pass, whatever its architecture."""

import inspect
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from ...video.reader import Pixels
from .chat import Candidate, Chat, Tokens, process

CONTINUED_ARCHITECTURES = ("qwen2_5_vl", "qwen3_vl", "qwen3_5", "gemma3", "lfm2_vl")
"""Those for which a test holds that going on from a prompt's cached state equals a whole pass.
Any other model reads the pictures again for each answer of several tokens."""


class PlainPass:
    def __init__(self, model: Any, processor: Any, chat: Chat, pictures: list[Pixels]) -> None:
        self.input_tokens = 0
        self._model, self._processor = model, processor
        self._chat, self._pictures = chat, pictures

    def _inputs(self, question: str) -> Any:
        text, start = self._chat.around(question), self._processor.tokenizer.bos_token
        # Gemma's template and its tokenizer would each add the token that starts a text.
        options = {"add_special_tokens": False} if start and text.startswith(start) else {}
        inputs = process(self._processor, text, self._pictures, **options)
        self.input_tokens += inputs["input_ids"].shape[1]
        return inputs.to(self._model.device, self._model.dtype)

    def write(self, question: str, most_tokens: int) -> Tokens:
        inputs = self._inputs(question)
        whole = self._model.generate(**inputs, max_new_tokens=most_tokens, do_sample=False)
        return tuple(whole[0, inputs["input_ids"].shape[1] :].tolist())

    def log_chances(self, candidates: Sequence[Candidate]) -> dict[Candidate, float]:
        found = {}
        for question in dict.fromkeys(question for question, _ in candidates):
            inputs = self._inputs(question)
            first, state = self._forward(inputs, 1)
            for tokens in (tokens for asked, tokens in candidates if asked == question):
                chance = first[0, tokens[0]]
                if tokens[1:]:
                    later = self._after(inputs, state, tokens[:-1])
                    chance = chance + later[range(len(later)), list(tokens[1:])].sum()
                found[question, tokens] = float(chance)
        return found

    def _after(self, inputs: Any, state: Any, tokens: Tokens) -> Any:
        """For each of the reply's first tokens, the log-chances of the next."""
        import torch

        prompt = inputs["input_ids"]
        reply = prompt.new_tensor([tokens])
        if self._model.config.model_type in CONTINUED_ARCHITECTURES:
            going_on = {"input_ids": reply, "cache": deepcopy(state)}
            return self._forward(going_on, len(tokens))[0]
        # What else runs along the prompt says which tokens are pictures, and the reply has none.
        endings = {name: reply * 0 for name in inputs if name.endswith(("type_ids", "types"))}
        endings |= {"input_ids": reply, "attention_mask": torch.ones_like(reply)}
        longer = {
            name: torch.cat([value, endings[name]], 1) if name in endings else value
            for name, value in inputs.items()
        }
        return self._forward(longer, len(tokens))[0]

    def _forward(self, inputs: Any, last: int) -> tuple[Any, Any]:
        """The log-chances after each of the `last` tokens, and the model's cached state."""
        few = "logits_to_keep" in inspect.signature(self._model.forward).parameters
        output = self._model(**inputs, use_cache=True, **({"logits_to_keep": last} if few else {}))
        return output.logits[0, -last:].float().log_softmax(-1), output.get("cache")
