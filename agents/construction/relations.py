"""The relations of a window's keyframes."""

from .keyframe_relations import relate_keyframes as relate

__all__ = ["relate"]
