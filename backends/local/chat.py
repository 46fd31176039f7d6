"""The wording around a question, and the tokens of its possible answers."""

from collections.abc import Sequence
from typing import Any, Protocol

from ...memory.errors import BackendError

INVISIBLE = "\u2063"

Tokens = tuple[int, ...]
Candidate = tuple[str, Tokens]
"""A question, and a way in which the reply may begin."""


class Passes(Protocol):
    """A way to run a model on a fixed set of pictures."""

    input_tokens: int

    def log_chances(self, candidates: Sequence[Candidate]) -> dict[Candidate, float]: ...

    def write(self, question: str, most_tokens: int) -> Tokens: ...


class Chat:
    def __init__(self, processor: Any, pictures: int) -> None:
        if not getattr(processor, "chat_template", None):
            raise BackendError("the vision model has no chat template: choose an instruct model")
        self._tokenizer = processor.tokenizer
        content = [*[{"type": "image"}] * pictures, {"type": "text", "text": INVISIBLE}]
        # The answer is read from the first tokens of the reply, so it may not begin with thoughts.
        layout = processor.apply_chat_template(
            [{"role": "user", "content": content}],
            add_generation_prompt=True,
            **({"enable_thinking": False} if "enable_thinking" in processor.chat_template else {}),
        )
        self.opening, self.closing = layout.split(INVISIBLE)
        self._space = "" if self.closing[-1:].isspace() else " "

    def tokens(self, text: str) -> Tokens:
        # A label such as "<image>" stays text.
        return tuple(
            self._tokenizer.encode(text, add_special_tokens=False, split_special_tokens=True)
        )

    def spellings(self, word: str) -> list[Tokens]:
        """As given, and in whatever other letter case is a single token and so costs nothing."""
        given, *others = dict.fromkeys([word, word.capitalize(), word.upper()])
        free = (self.tokens(self._space + other) for other in others)
        return [self.tokens(self._space + given), *(tokens for tokens in free if len(tokens) == 1)]

    def around(self, question: str) -> str:
        """The whole prompt as text. A special token in the question is broken up."""
        for token in self._tokenizer.added_tokens_decoder.values():
            if token.special and token.content in question:
                question = question.replace(token.content, INVISIBLE.join(token.content))
        return f"{self.opening}{question}{self.closing}"


def process(processor: Any, text: str, pictures: Sequence[Any], **options: Any) -> Any:
    from PIL import Image

    # Tiling would multiply the encoder's work by up to 17, for a crop that is small anyway.
    if hasattr(processor.image_processor, "do_image_splitting"):
        options["do_image_splitting"] = False
    images = [Image.fromarray(picture) for picture in pictures]
    return processor(text=text, images=images, return_tensors="pt", **options)
