"""A session's limits on model calls: its budget, how many run at once, and a provider's waits."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from ..memory.errors import BackendError
from ..video.reader import Pixels
from .protocols import Detection, Detector, Frames, Probe, Reply, Usage, VisionModel


class SharedTraffic:
    def __init__(self, concurrency: int) -> None:
        self.concurrency = concurrency
        self.slots = threading.BoundedSemaphore(concurrency)
        self.lock = threading.Lock()
        self.not_before: dict[str, float] = {}


class Account(Protocol):
    def reserve(self, expected: Usage) -> float:
        """Sets money aside for one request, and gives how much. Raises if there is too little."""

    def settle(self, reserved: float, used: Usage) -> None: ...


@dataclass(frozen=True)
class CallLimits:
    traffic: SharedTraffic
    budget: int
    spent: Callable[[], int]
    count: Callable[[Usage], None]
    account: Account | None = None

    def spend(self) -> None:
        """A call is counted before it is made, so that no race or crash passes the budget."""
        with self.traffic.lock:
            if (spent := self.spent()) >= self.budget:
                raise BackendError(
                    f"the budget of {self.budget} model calls is spent: "
                    f"raise it by adding --max-calls {max(2 * spent, 10)} to resume"
                )
            self.count(Usage(calls=1))

    @contextmanager
    def request(self, expected: Usage) -> Iterator[list[Usage]]:
        """Pays for one hosted request. The caller appends what the provider says that it used."""
        reserved, used = self.account.reserve(expected) if self.account else 0.0, list[Usage]()
        try:
            self.spend()
            yield used
        finally:
            if self.account:
                self.account.settle(reserved, used[0] if used else Usage())
        for usage in used:
            self.count(usage)

    @contextmanager
    def slot(self, model: str) -> Iterator[None]:
        with self.traffic.slots:
            while (left := self.traffic.not_before.get(model, 0) - time.monotonic()) > 0:
                time.sleep(left)
            yield

    def hold_back(self, model: str, seconds: float) -> None:
        """A provider that tells one request to wait means all of them."""
        with self.traffic.lock:
            until = self.traffic.not_before
            until[model] = max(until.get(model, 0), time.monotonic() + seconds)


def _less_prepaid(usage: Usage) -> Usage:
    return usage.model_copy(update={"calls": usage.calls - 1})


class BudgetedModel:
    def __init__(self, model: VisionModel, limits: CallLimits) -> None:
        self.name, self.wording = model.name, model.wording
        self._model, self._limits = model, limits

    def answer(
        self, probes: Sequence[Probe], frames: Frames, alone: bool = False
    ) -> Iterator[Reply]:
        replies, unanswered = self._model.answer(probes, frames, alone), set(probes)
        while unanswered:
            self._limits.spend()
            if (reply := next(replies, None)) is None:
                return
            unanswered -= reply.answers.keys()
            yield Reply(reply.answers, _less_prepaid(reply.usage))


class BudgetedDetector:
    def __init__(self, detector: Detector, limits: CallLimits) -> None:
        self.name = detector.name
        self._detector, self._limits = detector, limits
        if glance := getattr(detector, "glance", None):
            self.glance = partial(self._paid, glance)

    @property
    def open_vocabulary(self) -> bool:
        return self._detector.open_vocabulary

    def detect(self, picture: Pixels, labels: Sequence[str]) -> tuple[list[Detection], Usage]:
        return self._paid(self._detector.detect, picture, labels)

    def _paid(
        self,
        look: Callable[[Pixels, Sequence[str]], tuple[list[Detection], Usage]],
        picture: Pixels,
        labels: Sequence[str],
    ) -> tuple[list[Detection], Usage]:
        self._limits.spend()
        found, usage = look(picture, labels)
        return found, _less_prepaid(usage)
