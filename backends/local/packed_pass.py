"""Many questions about the same pictures in one forward pass, each picture encoded only once."""

import inspect
import io
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...video.reader import Pixels
from ..cache import DiskCache, digest, picture_digest
from .chat import Candidate, Chat, Tokens, process
from .coarse_encoder import COARSE_PIXELS, can_encode_coarsely, encode_coarsely
from .token_tree import TokenTree

PACKED_ARCHITECTURES = ("smolvlm", "idefics3")
"""Those that a test holds equal to their own forward pass. Packing is wrong for a model that has
positions in two dimensions, attention both ways within a picture, or convolutions along the text.
"""


class PackedPass:
    def __init__(
        self,
        model: Any,
        processor: Any,
        chat: Chat,
        pictures: list[Pixels],
        coarse: bool,
        encodings: DiskCache,
    ) -> None:
        import torch

        self.input_tokens = 0
        self._model, self._processor, self._chat = model, processor, chat
        self._coarse, self._encodings = coarse and can_encode_coarsely(model), encodings
        # The chat is laid out once, and questions are spliced in as tokens.
        self._opening = process(processor, chat.opening, pictures)["input_ids"][0].tolist()
        self._closing = processor.tokenizer.encode(chat.closing, add_special_tokens=False)
        self._features = torch.cat([self._encoding(picture) for picture in pictures])

    def _encoding(self, picture: Pixels) -> Any:
        """The encoder is most of a call's time, so its result is kept for later questions."""
        import torch

        model = self._model
        key = digest(model.name_or_path, picture_digest(picture), *[COARSE_PIXELS] * self._coarse)
        features = self._encodings.read(key, lambda stored: np.load(io.BytesIO(stored)))
        if features is None:
            features, buffer = self._encode(picture).half().cpu().numpy(), io.BytesIO()
            np.save(buffer, features)
            self._encodings.put({key: buffer.getvalue()})
        return torch.from_numpy(features).to(model.device, model.dtype)

    def _encode(self, picture: Pixels) -> Any:
        import torch

        model = self._model
        inputs = process(self._processor, self._processor.image_token, [picture])
        inputs = inputs.to(model.device, model.dtype)
        if self._coarse:
            return encode_coarsely(model, inputs["pixel_values"][0])
        accepted = inspect.signature(model.get_image_features).parameters
        output = model.get_image_features(**{k: inputs[k] for k in accepted if k in inputs})
        return torch.cat([part.flatten(0, -2) for part in output.pooler_output])

    def _prompt(self, question: str) -> list[int]:
        return [*self._opening, *self._chat.tokens(question), *self._closing]

    def _embed(self, tokens: list[int]) -> Any:
        import torch

        self.input_tokens += len(tokens)
        ids = torch.tensor(tokens, device=self._model.device)
        embeddings = self._model.get_input_embeddings()(ids)
        embeddings[ids == self._model.config.image_token_id] = self._features
        return embeddings[None]

    def write(self, question: str, most_tokens: int) -> Tokens:
        embeddings = self._embed(self._prompt(question))
        written = self._model.generate(
            inputs_embeds=embeddings, max_new_tokens=most_tokens, do_sample=False
        )
        return tuple(written[0].tolist())

    def log_chances(self, candidates: Sequence[Candidate]) -> dict[Candidate, float]:
        import torch

        tree, ends = TokenTree(), dict[str, int]()
        places: dict[Candidate, list[int]] = {}
        for question, tokens in candidates:
            if question not in ends:
                ends[question] = tree.add(self._prompt(question))[-1]
            places[question, tokens] = [ends[question], *tree.add(tokens[:-1], ends[question])]
        read = sorted({place for path in places.values() for place in path})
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
        return {
            (question, tokens): log_chance[[row[place] for place in path], list(tokens)].sum()
            for (question, tokens), path in places.items()
        }
