"""The same answers from a convolutional backbone, in less time on a processor."""

from itertools import pairwise
from typing import Any

FROZEN_NORM, EPSILON = "DetrFrozenBatchNorm2d", 1e-5
"""Its epsilon is written into its `forward`, and is no attribute."""


def fold_frozen_norms(model: Any) -> None:
    """A frozen batch norm only scales and shifts, which the convolution before it can do."""
    import torch
    from torch.nn.utils.fusion import fuse_conv_bn_weights

    for parent in list(model.modules()):
        for (_, before), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(before, torch.nn.Conv2d) and type(norm).__name__ == FROZEN_NORM:
                spread = norm.running_mean, norm.running_var, EPSILON, norm.weight, norm.bias
                before.weight, before.bias = fuse_conv_bn_weights(
                    before.weight, before.bias, *spread
                )
                setattr(parent, name, torch.nn.Identity())
                before.to(memory_format=torch.channels_last)
