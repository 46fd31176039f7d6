"""Many prompts and answers as one sequence, each shared prefix standing once.

A mask lets every token see only its own ancestors, so one forward pass gives what a pass for
each prompt would. The pictures and the wording of a question are then paid for once.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

ROOT = -1


class TokenTree:
    def __init__(self) -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self._parents: list[int] = []
        self._nodes: dict[tuple[int, int], int] = {}

    def add(self, tokens: Sequence[int], below: int = ROOT) -> list[int]:
        """The place of each token in the packed sequence."""
        places = []
        for token in tokens:
            if (below, token) not in self._nodes:
                self._nodes[below, token] = len(self.tokens)
                self.tokens.append(token)
                self.depths.append(0 if below == ROOT else self.depths[below] + 1)
                self._parents.append(below)
            below = self._nodes[below, token]
            places.append(below)
        return places

    def visibility(self) -> NDArray[np.bool_]:
        visible = np.eye(len(self.tokens), dtype=np.bool_)
        for node, parent in enumerate(self._parents):
            if parent != ROOT:
                visible[node] |= visible[parent]
        return visible
