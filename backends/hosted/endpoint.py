"""One hosted model: where it is, and how it is asked."""

from dataclasses import dataclass

from .providers import PROVIDERS, Provider, ReasoningEffort


@dataclass(frozen=True)
class Endpoint:
    backend: str
    model: str
    base_url: str
    timeout: float
    max_reply_tokens: int | None
    reasoning_effort: ReasoningEffort | None = None

    @property
    def provider(self) -> Provider:
        return PROVIDERS[self.backend]

    @property
    def elsewhere(self) -> bool:
        """Whether another server than the provider's own answers."""
        return self.base_url != self.provider.base_url

    @property
    def name(self) -> str:
        # Two servers may hold different models under one name.
        return f"{self.backend}:{self.model}" + f" at {self.base_url}" * self.elsewhere

    def problem(self) -> str | None:
        """What is known to fail before anything is sent."""
        provider = self.provider
        variable = provider.key_variables[0]
        if not provider.key and not self.elsewhere:
            return f"the {self.backend} backend needs a key: set {variable}"
        if not all("!" <= letter <= "~" for letter in provider.key):
            return f"{variable} has a space or another character that no key has"
        if self.reasoning_effort not in (None, *provider.efforts):
            return (
                f"the {self.backend} backend has no reasoning_effort {self.reasoning_effort}: "
                f"choose one of {', '.join(provider.efforts)}"
            )
        return None
