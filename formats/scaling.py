"""Annotations that were drawn on the same picture at another size."""

from collections.abc import Callable

from ..memory.footage import Footage
from ..memory.geometry import Box
from ..memory.scene import FrameBox, SceneGraph, VideoSize

Size = tuple[int, int]
SAME_SHAPE = 0.02
"""Resizing rounds a side to an even number of pixels, or to a multiple of 16."""


def same_shape(size: Size, footage: Footage) -> bool:
    """As it is shown, or as it is stored: some tools do not widen anamorphic pixels."""
    shapes = [(footage.width, footage.height), *filter(None, [footage.stored_size])]
    return min(size) > 0 and any(
        abs(size[0] * height / (size[1] * width) - 1) <= SAME_SHAPE for width, height in shapes
    )


def drawn_size(graph: SceneGraph, footage: Footage) -> Size | None:
    """The size that a graph states, if that is the video's picture at another size."""
    size = graph.video.width or footage.width, graph.video.height or footage.height
    return size if size != (footage.width, footage.height) and same_shape(size, footage) else None


def scaled(graph: SceneGraph, to: Size, digits: int = 3) -> SceneGraph:
    return _with_boxes(graph, to, _scaler(graph.video, to, digits))


def scaled_back(graph: SceneGraph, drawn: SceneGraph, size: Size) -> SceneGraph:
    """A box that nobody moved gets the very numbers that it had."""
    forth = _scaler(drawn.video, (graph.video.width or 0, graph.video.height or 0), 3)
    back = _scaler(graph.video, size, 2)
    known = {forth(seen.box): seen.box for entity in drawn.entities for seen in entity.boxes}
    return _with_boxes(graph, size, lambda box: known.get(box) or back(box))


def _scaler(source: VideoSize, to: Size, digits: int) -> Callable[[Box], Box]:
    across, down = to[0] / (source.width or to[0]), to[1] / (source.height or to[1])
    return lambda box: (
        round(box[0] * across, digits),
        round(box[1] * down, digits),
        round(box[2] * across, digits),
        round(box[3] * down, digits),
    )


def _with_boxes(graph: SceneGraph, size: Size, change: Callable[[Box], Box]) -> SceneGraph:
    def changed(seen: FrameBox) -> FrameBox:
        mask = seen.mask.resized(*size) if seen.mask else None
        return FrameBox(frame=seen.frame, box=change(seen.box), mask=mask)

    entities = tuple(
        entity.model_copy(update={"boxes": tuple(map(changed, entity.boxes))})
        for entity in graph.entities
    )
    video = graph.video.model_copy(update={"width": size[0], "height": size[1]})
    return graph.model_copy(update={"entities": entities, "video": video})
