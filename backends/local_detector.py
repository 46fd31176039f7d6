"""An object detector on transformers."""

from collections.abc import Sequence

from ..memory.geometry import rounded
from ..video.reader import Pixels
from .local_runtime import loaded
from .protocols import Detection, Usage

LOWEST_SCORE = 0.05


class LocalDetector:
    open_vocabulary = False

    def __init__(self, name: str) -> None:
        self.name = name

    def detect(self, picture: Pixels, labels: Sequence[str]) -> tuple[list[Detection], Usage]:
        with loaded(self.name, "AutoModelForObjectDetection") as (model, processor):
            inputs = processor(
                images=picture, input_data_format="channels_last", return_tensors="pt"
            )
            outputs = model(**inputs.to(model.device, model.dtype))
            found = processor.post_process_object_detection(
                outputs, threshold=LOWEST_SCORE, target_sizes=[picture.shape[:2]]
            )[0]
            return [
                Detection(
                    label=model.config.id2label[label], score=round(score, 4), box=rounded(box)
                )
                for label, score, box in zip(
                    *(found[part].tolist() for part in ("labels", "scores", "boxes")), strict=True
                )
            ], Usage(calls=1)
