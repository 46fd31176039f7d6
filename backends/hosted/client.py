"""A query to a hosted model, under the session's limits and with retries."""

import random
import time
from collections import defaultdict

from ...memory.errors import BackendError
from ..call_limits import CallLimits
from ..protocols import Usage
from .endpoint import Endpoint
from .errors import OptionalField, RequestFailure, diagnose
from .exchange import REFUSED, Completion, Query, send

FIRST_WAIT = 1.0
LONGEST_WAIT = 120.0
"""A provider that asks for more has a quota that is used up: stopping says so sooner."""

_rejected_fields: defaultdict[Endpoint, frozenset[OptionalField]] = defaultdict(frozenset)


class HostedClient:
    def __init__(self, endpoint: Endpoint, retries: int, limits: CallLimits) -> None:
        self.endpoint, self.provider, self.name = endpoint, endpoint.provider, endpoint.name
        self.concurrency = limits.traffic.concurrency
        self._retries, self._limits = retries, limits
        self._given_up: str | None = None

    def complete(self, query: Query) -> Completion:
        """Raises BackendError when trying again is no use."""
        if problem := self.endpoint.problem():
            raise BackendError(problem)
        tries = 0
        while True:
            with self._limits.slot(self.name):
                if self._given_up:
                    raise BackendError(self._given_up)
                left_out = _rejected_fields[self.endpoint]
                with self._limits.request(query.expected_usage) as used:
                    try:
                        completion = send(self.endpoint, query, left_out)
                    except Exception as error:
                        # Not chained: a traceback would print the provider's text, key and all.
                        failure = diagnose(error, self.endpoint.timeout)
                    else:
                        used.append(completion.usage)
                        return completion
                if failure.kind == "content":
                    return Completion([], Usage(), f"{REFUSED}: {failure.cause}")
                if failure.rejected_fields - left_out:
                    _rejected_fields[self.endpoint] |= failure.rejected_fields
                    continue
                tries += 1
                if remark := self._why_give_up(failure, tries):
                    self._given_up = f"{self.name}: {failure.cause} ({remark})"
                    raise BackendError(self._given_up)
                self._limits.hold_back(self.name, failure.wait or 0)
            if not failure.wait:
                time.sleep(min(FIRST_WAIT * 2 ** (tries - 1), 30) * random.uniform(0.75, 1.25))

    def _why_give_up(self, failure: RequestFailure, tries: int) -> str | None:
        free = (model for model in self.provider.free_models if model != self.endpoint.model)
        other = f"--model {next(free, 'NAME')}"
        match failure.kind:
            case "key":
                return f"check {self.provider.key_variables[0]}"
            case "no quota":
                return (
                    "this key has a quota of 0 for this model: turn on billing, or resume with a "
                    f"model that a free key may use, such as {other}"
                )
            case "daily quota":
                return (
                    "the daily quota for this model is used up: resume tomorrow, or now with "
                    f"another model, as in {other}"
                )
            case "lasting":
                return "not tried again"
        if (failure.wait or 0) > LONGEST_WAIT:
            return f"it asks for a wait of {failure.wait:.0f} s"
        return f"tried {tries} time(s)" if tries > self._retries else None
