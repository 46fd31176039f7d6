"""SAM 2.1 on transformers. A picture is encoded once, for all objects and all later requests."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from ...memory.errors import BackendError
from ...memory.geometry import iou
from ...memory.masks import Bitmap, Mask
from ...video.reader import Pixels
from ..cache import DiskCache, digest, picture_digest
from ..segmenting import Examples, Pointing
from .runtime import with_model

DEFAULT_SEGMENTER = "facebook/sam2.1-hiera-tiny"
DEFAULT_SIZE = 512
"""It was trained at 1024, where its encoder takes five times as long."""
MEMORIES = 3
"""The examples count as one, and the two latest pictures follow.

It was trained with seven, which cost more than twice the attention.
"""
SPECK = 0.05
"""A piece of less than this share of the largest is noise, and would only swell the box."""
NEARLY_AS_GOOD = 0.3
"""One click may mean a sleeve, a coat or a person. It gets the largest that scores so near."""
SURE = 8.0
"""The logit of a pixel in a mask that is handed back to the model."""
CORNER_LABELS = 2, 3

Logits = NDArray[np.float32]


@dataclass(frozen=True)
class _AtSize:
    size: int

    def __call__(self, config: Any) -> None:
        if config.model_type != "sam2_video":
            raise ValueError(f"it is a {config.model_type} model, not SAM 2 for video")
        config.image_size = config.prompt_encoder_config.image_size = self.size
        config.vision_config.backbone_feature_sizes = [[self.size // n] * 2 for n in (4, 8, 16)]
        config.memory_attention_rope_feat_sizes = [self.size // 16] * 2


class LocalSegmenter:
    def __init__(self, name: str, size: int, encodings: DiskCache) -> None:
        self.name, self._size, self._encodings = name, size, encodings
        self.with_model = partial(with_model, name, "Sam2VideoModel", adapt=_AtSize(size))

    def outline(self, picture: Pixels, pointing: Pointing) -> Mask | None:
        guesses = self.with_model(partial(self._guesses, picture, pointing))
        masks = [
            (mask, score)
            for logits, score in guesses
            if (mask := _mask(logits, picture, pointing)) is not None
        ]
        return _best(masks, pointing) if masks else None

    def follower(self, examples: Examples) -> "_Follower":
        return _Follower(self, examples)

    def features(self, picture: Pixels, model: Any, processor: Any) -> list[Any]:
        """The encoder's three maps, the finest first, each as pixels by 1 by channels."""
        import torch
        from safetensors.torch import load, save

        key = digest(self.name, self._size, picture_digest(picture))
        if (maps := self._encodings.read(key, load)) is None:
            pixels = processor.image_processor(
                images=picture,
                size={"height": self._size, "width": self._size},
                input_data_format="channels_last",
                return_tensors="pt",
            ).pixel_values.to(model.device, model.dtype)
            found = model.get_image_features(pixels, return_dict=True).fpn_hidden_states
            maps = {str(n): m.to("cpu", torch.float16).contiguous() for n, m in enumerate(found)}
            self._encodings.put({key: save(maps)})
        return [maps[level].to(model.device, model.dtype) for level in sorted(maps)]

    def _guesses(
        self, picture: Pixels, pointing: Pointing, model: Any, processor: Any
    ) -> list[tuple[Logits, float]]:
        import torch

        tensor = partial(torch.tensor, device=model.device)
        *fine, coarse = self.features(picture, model, processor)
        maps = [*fine, coarse + model.no_memory_embedding]
        *fine, coarse = (
            flat.permute(1, 2, 0).reshape(1, -1, *size)
            for flat, size in zip(maps, model.backbone_feature_sizes, strict=True)
        )
        corners = [pointing.box[:2], pointing.box[2:]] if pointing.box else []
        points = np.array([*corners, *pointing.inside, *pointing.outside]).reshape(-1, 2)
        labels = [*CORNER_LABELS[: len(corners)]]
        labels += [1] * len(pointing.inside) + [0] * len(pointing.outside)
        earlier = None
        if pointing.mask:
            share = _shrunk(pointing.mask, self._size // 4)
            earlier = tensor((2 * share - 1) * SURE, dtype=model.dtype)[None, None]
        scaled = points * self._size / picture.shape[1::-1]
        sparse, dense = model.get_prompt_embeddings(
            input_points=tensor(scaled, dtype=model.dtype)[None, None],
            input_labels=tensor(labels, dtype=torch.int32)[None, None],
            input_masks=earlier,
        )
        guesses: list[tuple[Logits, float]] = []
        for several in (False, True):
            logits, scores, *_ = model.mask_decoder(
                image_embeddings=coarse,
                image_positional_embeddings=model.get_image_wide_positional_embeddings(),
                sparse_prompt_embeddings=sparse,
                dense_prompt_embeddings=dense,
                multimask_output=several,
                high_resolution_features=fine,
            )
            guesses += zip(logits[0, 0].float().cpu().numpy(), scores[0, 0].tolist(), strict=True)
        return guesses


class _Follower:
    def __init__(self, segmenter: LocalSegmenter, examples: Examples) -> None:
        self._segmenter, self._step = segmenter, 0
        segmenter.with_model(partial(self._begin, examples))

    def find(self, picture: Pixels, remember: bool = True) -> Mask | None:
        logits = self._segmenter.with_model(partial(self._look, picture, remember))
        return _mask(logits, picture, Pointing())

    def _begin(self, examples: Examples, model: Any, processor: Any) -> None:
        import torch
        from transformers import Sam2VideoInferenceSession

        model.num_maskmem = MEMORIES
        self._session = Sam2VideoInferenceSession(
            inference_device=model.device, inference_state_device=model.device, dtype=model.dtype
        )
        for picture, mask in examples:
            pixels = torch.from_numpy(_shrunk(mask, model.image_size) > 0.5)[None, None]
            self._session.add_mask_inputs(self._session.obj_id_to_idx(0), self._step, pixels)
            self._session.obj_with_new_inputs = [0]
            self._look(picture, True, model, processor)

    def _look(self, picture: Pixels, remember: bool, model: Any, processor: Any) -> Logits:
        import torch

        session, step = self._session, self._step
        maps = self._segmenter.features(picture, model, processor)
        shape = torch.Size([1, model.hidden_dim, *model.backbone_feature_sizes[-1]])
        places = model.vision_encoder.neck.position_encoding(shape, model.device, model.dtype)
        session.cache.cache_vision_features(
            step, {"vision_feats": maps, "vision_pos_embeds": [places.flatten(2).permute(2, 0, 1)]}
        )
        # Any frame says that the video is a stream. Its pixels are not read, given its features.
        found = model(session, step, frame=torch.empty(0), run_mem_encoder=remember)
        # The session would keep every frame's output, over a megabyte each.
        outputs = session.output_dict_per_obj[0]["non_cond_frame_outputs"]
        outputs.pop(step - model.config.max_object_pointers_in_encoder, None)
        self._step += remember
        return np.asarray(found.pred_masks[0, 0].float().cpu().numpy(), np.float32)


def _shrunk(mask: Mask, side: int) -> Logits:
    """The share of each cell of a square grid that it covers."""
    pixels = mask.bitmap().astype(np.float32)
    return np.asarray(cv2.resize(pixels, (side, side), interpolation=cv2.INTER_AREA), np.float32)


def _mask(logits: Logits, picture: Pixels, pointing: Pointing) -> Mask | None:
    if not np.isfinite(logits).all():
        raise BackendError("the segmenter gave numbers that are not finite")
    bitmap: Bitmap = cv2.resize(logits, picture.shape[1::-1]) > 0
    if pointing.box and not pointing.inside:
        x1, y1, x2, y2 = (max(round(side), 0) for side in pointing.box)
        bitmap[:y1] = bitmap[y2:] = bitmap[:, :x1] = bitmap[:, x2:] = False
    if not bitmap.any():
        return None
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(bitmap.view(np.uint8))
    areas = stats[:, cv2.CC_STAT_AREA]
    kept = areas >= SPECK * areas[1:].max()
    for x, y in pointing.inside:
        kept[pieces[int(y), int(x)]] = True
    kept[0] = False
    return Mask.of(kept[pieces])


def _best(masks: list[tuple[Mask, float]], pointing: Pointing) -> Mask:
    """Among those that agree with the most clicks."""
    if clicks := {**dict.fromkeys(pointing.inside, True), **dict.fromkeys(pointing.outside, False)}:
        bitmaps = (mask.bitmap() for mask, _ in masks)
        right = [sum(b[int(y), int(x)] == on for (x, y), on in clicks.items()) for b in bitmaps]
        masks = [guess for guess, count in zip(masks, right, strict=True) if count == max(right)]
    if box := pointing.box:
        return max(masks, key=lambda guess: guess[1] + 2 * iou(guess[0].bounds, box))[0]
    best, top = max(masks, key=lambda guess: guess[1])
    if len(clicks) > 1 or pointing.mask:
        return best
    return max((m for m, score in masks if score >= top - NEARLY_AS_GOOD), key=lambda m: m.area)
