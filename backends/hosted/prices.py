"""What a hosted model's tokens cost, and how many a request will take."""

from contextlib import suppress
from functools import cache
from typing import NamedTuple

from .endpoint import Endpoint

MILLION = 1_000_000
SMALL_REQUEST = 1000
"""Tokens. Some models have a higher rate for far longer prompts than we send."""

# For estimates only. What is charged comes from the provider's own count in each reply.
TOKENS_A_PICTURE = 1100
"""About what Gemini 3 counts for any picture, and OpenAI for one of 1280 by 720."""
LETTERS_A_TOKEN = 4
TOKENS_A_REPLY = 1500
"""With the model's reasoning, which is billed too."""


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: float, output_tokens: float) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / MILLION


@cache
def listed_price(endpoint: Endpoint) -> Price | None:
    """From the list that comes with genai-prices, which is never fetched.

    A server that the list does not know is taken to charge what the model's provider does.
    """
    from genai_prices import Usage, calc_price

    usage = Usage(input_tokens=SMALL_REQUEST, output_tokens=SMALL_REQUEST)
    for address in (endpoint.base_url, endpoint.provider.base_url):
        with suppress(LookupError):
            found = calc_price(usage, endpoint.model, provider_api_url=address)
            parts = found.input_price, found.output_price
            return Price(*(float(part * MILLION / SMALL_REQUEST) for part in parts))
    return None
