"""The heavy parts of the default models in bfloat16, on a processor that computes in it."""

import re
from collections.abc import Callable
from typing import Any

HEAVY_PARTS = {
    "facebook/detr-resnet-50": r"model\.(backbone\.model\.layer\d|encoder\.layers\.\d\.mlp)",
    "facebook/dinov2-small": r"encoder",
    "HuggingFaceTB/SmolVLM2-500M-Video-Instruct": (
        r"model\.(vision_model\.encoder|text_model\.layers\.\d+\.(mlp|self_attn\.\w_proj))"
    ),
    "facebook/sam2.1-hiera-tiny": r"vision_encoder\.backbone\.blocks\.\d+|memory_attention",
}
"""Only models whose answers were compared. No head is among the parts: bfloat16 has eight bits,
which would move a box by pixels and a logit by a tenth."""


def has_bfloat16() -> bool:
    """Any other processor emulates it, which is slower than float32."""
    import torch

    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def halved(name: str, read: Callable[[], Any]) -> Any:
    """The model that `read` gives. Each heavy part still takes and gives float32."""
    import torch

    if name not in HEAVY_PARTS:
        return read()
    # Weights are mapped from their file, and pages that were read stay while any weight is in use.
    # So the parts come from a copy that is then let go, which spares 1.5 GB.
    model, copy = read(), read()
    for path, part in copy.named_modules():
        if re.fullmatch(HEAVY_PARTS[name], path):
            model.set_submodule(path, part.to(torch.bfloat16))
            part.register_forward_pre_hook(
                lambda _, *given: _cast(given, torch.bfloat16), with_kwargs=True
            )
            part.register_forward_hook(lambda _, given, found: _cast(found, torch.float32))
    return model


def _cast(values: Any, dtype: Any) -> Any:
    import torch
    from torch.utils._pytree import tree_map_only

    return tree_map_only(
        torch.Tensor, lambda each: each.to(dtype) if each.is_floating_point() else each, values
    )
