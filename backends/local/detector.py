"""An object detector on transformers: with its own classes, or zero-shot with the ontology's."""

from collections.abc import Iterator, Sequence
from typing import Any

from scipy.special import expit, logit

from ...memory.errors import BackendError
from ...memory.geometry import rounded
from ...video.reader import Pixels
from ..protocols import Detection, Usage
from .runtime import model_config, model_type, with_model

DEFAULT_DETECTOR = "facebook/detr-resnet-50"
LOWEST_SCORE = 0.05
BY_QUERY = ("owlv2", "owlvit")
BY_PHRASE = ("grounding-dino", "mm-grounding-dino")
ZERO_SHOT_SHIFT = float(logit(0.5) - logit(0.3))
"""Zero-shot detectors are customarily cut off near 0.3, and the method cuts off at 0.5."""
GLANCE_SIZE = {"shortest_edge": 480, "longest_edge": 854}
"""DETR finds large objects as well at this size as at its own, in a third of the time."""
COCO_GAPS = (0, 12, 26, 29, 30, 45, 66, 68, 69, 71, 83, 91)
"""Classes that COCO numbered and never labelled. DETR's config names some, as `hat` and `door`."""

Found = Iterator[tuple[str, float, list[float]]]


def class_names(name: str) -> tuple[str, ...] | None:
    """What a detector can find, read without its weights. None if it looks for any label."""
    if model_type(name) in (*BY_QUERY, *BY_PHRASE):
        return None
    names = model_config(name).id2label
    unlearnt = COCO_GAPS if (names.get(1), names.get(90)) == ("person", "toothbrush") else ()
    return tuple(names[n] for n in sorted(names) if n not in unlearnt and names[n] != "N/A")


class LocalDetector:
    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def open_vocabulary(self) -> bool:
        # The default is known without transformers, which a run from the cache never loads.
        return self.name != DEFAULT_DETECTOR and model_type(self.name) in (*BY_QUERY, *BY_PHRASE)

    def detect(self, picture: Pixels, labels: Sequence[str]) -> tuple[list[Detection], Usage]:
        return self._detect(picture, labels, quickly=False)

    def glance(self, picture: Pixels, labels: Sequence[str]) -> tuple[list[Detection], Usage]:
        """On a smaller picture, if the model takes any size."""
        return self._detect(picture, labels, quickly=True)

    def _detect(
        self, picture: Pixels, labels: Sequence[str], quickly: bool
    ) -> tuple[list[Detection], Usage]:
        if self.open_vocabulary:
            look = _by_query if model_type(self.name) in BY_QUERY else _by_phrase
            scored = with_model(
                self.name,
                "AutoModelForZeroShotObjectDetection",
                lambda model, processor: list(look(model, processor, picture, list(labels))),
            )
            found = [
                (label, float(expit(logit(score) + ZERO_SHOT_SHIFT)), box)
                for label, score, box in scored
            ]
        else:
            found = with_model(
                self.name,
                "AutoModelForObjectDetection",
                lambda model, processor: list(_own_classes(model, processor, picture, quickly)),
            )
        return [
            Detection(label=label, score=round(score, 4), box=rounded(box))
            for label, score, box in found
        ], Usage(calls=1)


def _named(found: Any, names: Any) -> Found:
    columns = (found[part].tolist() for part in ("labels", "scores", "boxes"))
    return ((names[label], score, box) for label, score, box in zip(*columns, strict=True))


def _run(model: Any, processor: Any, picture: Pixels, **options: Any) -> Any:
    inputs = processor(
        images=picture, input_data_format="channels_last", return_tensors="pt", **options
    )
    return model(**inputs.to(model.device, model.dtype))


def _own_classes(model: Any, processor: Any, picture: Pixels, quickly: bool) -> Found:
    # RT-DETR and its like are trained on one square.
    smaller = quickly and (processor.size.get("shortest_edge") or 0) > GLANCE_SIZE["shortest_edge"]
    outputs = _run(model, processor, picture, **({"size": GLANCE_SIZE} if smaller else {}))
    found = processor.post_process_object_detection(
        outputs, threshold=LOWEST_SCORE, target_sizes=[picture.shape[:2]]
    )
    return _named(found[0], model.config.id2label)


def _by_query(model: Any, processor: Any, picture: Pixels, labels: list[str]) -> Found:
    """OWL scores every box against every label."""
    longest = model.config.text_config.max_position_embeddings
    queries = [[f"a photo of a {label}" for label in labels]]
    outputs = _run(model, processor, picture, text=queries, truncation=True, max_length=longest)
    found = processor.post_process_grounded_object_detection(
        outputs, threshold=LOWEST_SCORE, target_sizes=[picture.shape[:2]]
    )
    return _named(found[0], labels)


def _by_phrase(model: Any, processor: Any, picture: Pixels, labels: list[str]) -> Found:
    """Grounding DINO scores every box against each token of one text of limited length.

    Its own post-processing joins the tokens that pass a threshold, which gives labels such as
    "dog hot dog". Here a box gets the label that holds its best token.
    """
    from transformers.image_transforms import center_to_corners_format

    height, width = picture.shape[:2]
    for phrases in _texts(processor.tokenizer, labels, model.config.max_text_len):
        # Token 0 opens the text, and a full stop follows each phrase.
        owners = [None, *(o for label, n in phrases.values() for o in (*[label] * n, None))]
        places = [place for place, owner in enumerate(owners) if owner]
        outputs = _run(model, processor, picture, text=" ".join(f"{p}." for p in phrases))
        scores, best = outputs.logits[0][:, places].float().sigmoid().max(-1)
        boxes = center_to_corners_format(outputs.pred_boxes[0].float()).tolist()
        for score, index, (x1, y1, x2, y2) in zip(scores.tolist(), best, boxes, strict=True):
            if score > LOWEST_SCORE:
                box = [x1 * width, y1 * height, x2 * width, y2 * height]
                yield str(owners[places[index]]), score, box


def _texts(tokenizer: Any, labels: list[str], longest: int) -> list[dict[str, tuple[str, int]]]:
    """The labels in as few texts as hold them: for each phrase, its label and its tokens."""
    texts: list[dict[str, tuple[str, int]]] = [{}]
    for label in labels:
        phrase = " ".join(label.lower().replace(".", " ").replace("?", " ").split())
        tokens = len(tokenizer.tokenize(phrase))
        if not 0 < tokens <= longest - 3:
            raise BackendError(f"the detector cannot read the label {label[:60]!r}")
        if 2 + sum(n + 1 for _, n in texts[-1].values()) + tokens + 1 > longest:
            texts.append({})
        texts[-1][phrase] = label, tokens
    return texts
