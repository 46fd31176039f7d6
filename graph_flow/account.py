"""A session's account with one hosted model, which holds it to `max_cost`."""

from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property

from ..backends.hosted.prices import Price
from ..backends.protocols import Usage
from ..memory.errors import CostLimitError
from ..memory.money import in_dollars
from ..storage.database import storable
from ..storage.spending import Spent, charge, spent_from
from ..storage.store import Store


@dataclass(frozen=True)
class StoredAccount:
    store: Store
    session: str
    model: str
    price: Price | None
    limit: float | None

    @cached_property
    def _budget(self) -> str:
        """The sessions of a batch share one. Any other has its own."""
        request = self.store.find(self.session).request if self.store.has(self.session) else {}
        return storable(request.get("budget") or self.session)

    def reserve(self, expected: Usage) -> float:
        """Charged before the request is sent, so that other workers see it, also after a crash."""
        dollars, limit = self._cost(expected), self.limit
        with nullcontext() if limit is None else self.store.lock("spending", "write"):
            if limit is not None:
                spent = spent_from(self.store.database, self._budget)
                dollars = max(dollars, spent.dollars / max(spent.requests, 1))
                if spent.dollars + dollars > limit:
                    raise CostLimitError(
                        f"the next request could pass the limit of {in_dollars(limit)}, of which "
                        f"{in_dollars(spent.dollars)} is spent or under way: raise --max-cost"
                    )
            self._charge(Spent(dollars, 1, int(self.price is None)))
        return dollars

    def settle(self, reserved: float, used: Usage) -> None:
        self._charge(Spent(self._cost(used) - reserved))

    def _cost(self, usage: Usage) -> float:
        return self.price.of(usage.input_tokens, usage.output_tokens) if self.price else 0.0

    def _charge(self, spent: Spent) -> None:
        charge(self.store.database, self.session, self.model, self._budget, spent)
