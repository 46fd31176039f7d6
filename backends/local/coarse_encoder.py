"""Encoding a crop with SmolVLM for half the arithmetic.

Given a smaller picture, the model as published also hands fewer tokens to its language model, which
was never trained on that and fails. So only the encoder works on a coarser grid of patches, and its
output is stretched back to the usual one. docs/performance.md has the measurements.
"""

from typing import Any

ARCHITECTURES = ("smolvlm", "idefics3")
USUAL_PIXELS, COARSE_PIXELS = 512, 384


def can_encode_coarsely(model: Any) -> bool:
    config = model.config
    return config.model_type in ARCHITECTURES and config.vision_config.image_size == USUAL_PIXELS


def encode_coarsely(model: Any, pixels: Any) -> Any:
    """The language model's tokens for one picture, from the processor's square of it."""
    from torch.nn.functional import interpolate

    tower = model.model.vision_model
    usual = tower.embeddings.num_patches_per_side

    def regridded(rows: Any, side: int, to: int) -> Any:
        grid = rows.mT.reshape(1, -1, side, side)
        return interpolate(grid, (to, to), mode="nearest-exact").flatten(2).mT.contiguous()

    small = interpolate(pixels.float(), (COARSE_PIXELS,) * 2, mode="bicubic", antialias=True)
    patches = tower.embeddings.patch_embedding(small.to(pixels.dtype))
    coarse = patches.shape[-1]
    positions = regridded(tower.embeddings.position_embedding.weight, usual, coarse)
    hidden = tower.encoder(inputs_embeds=patches.flatten(2).mT + positions).last_hidden_state
    return model.model.connector(regridded(tower.post_layernorm(hidden), coarse, usual))[0]
