"""The heavy parts of the default models in bfloat16, on a processor that computes in it."""

import re
from typing import Any

HEAVY_PARTS = {
    "facebook/detr-resnet-50": r"model\.(backbone\.model\.layer\d|encoder\.layers\.\d\.mlp)",
    "facebook/dinov2-small": r"encoder",
    "HuggingFaceTB/SmolVLM2-500M-Video-Instruct": r".*\.layers\.\d+\..*(_proj|fc\d)",
    "facebook/sam2.1-hiera-tiny": r"vision_encoder\.backbone\.blocks\.\d+|memory_attention",
}
"""Only models whose answers were compared. No head is among the parts: bfloat16 has eight bits,
which would move a box by pixels and a logit by a tenth."""


def has_bfloat16() -> bool:
    """Any other processor emulates it, which is slower than float32."""
    import torch

    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def halve_heavy_parts(name: str, model: Any) -> None:
    """Each part still takes and gives float32."""
    import torch
    from torch.utils._pytree import tree_map_only

    def cast(values: Any, dtype: Any) -> Any:
        return tree_map_only(
            torch.Tensor, lambda each: each.to(dtype) if each.is_floating_point() else each, values
        )

    for path, part in model.named_modules():
        if name in HEAVY_PARTS and re.fullmatch(HEAVY_PARTS[name], path):
            part.to(torch.bfloat16)
            part.register_forward_pre_hook(
                lambda _, *given: cast(given, torch.bfloat16), with_kwargs=True
            )
            part.register_forward_hook(lambda _, given, found: cast(found, torch.float32))
