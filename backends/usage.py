"""What an agent has asked of its models. It stands apart so that `status` loads no video code."""

from ..memory.record import Record


class Usage(Record):
    probes: int = 0
    """Questions put by an agent, whether a model or the cache answered."""
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
