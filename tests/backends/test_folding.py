"""Folding DETR's frozen norms into its convolutions."""

import torch
from transformers.models.detr.modeling_detr import DetrFrozenBatchNorm2d

from impact_cycle.backends.local.folding import fold_frozen_norms


def test_the_folded_network_gives_the_same_numbers_without_its_norms():
    torch.manual_seed(0)
    norm = DetrFrozenBatchNorm2d(4)
    for numbers in norm.buffers():
        numbers.uniform_(0.5, 2)
    network = torch.nn.Sequential(torch.nn.Conv2d(3, 4, 3, bias=False), norm, torch.nn.ReLU())
    picture = torch.rand(1, 3, 8, 8)
    expected = network.eval()(picture)
    fold_frozen_norms(network)
    assert norm not in network.modules()
    torch.testing.assert_close(network(picture), expected)
