"""What the agents need to know of a kind of claim. They ask its check, and never its type."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from ...backends.protocols import NONE_OF_THESE, Answer, Probe
from ...contracts.authority import Verifier
from ...memory import lexicon
from ...memory.claims import Claim
from ...memory.operations import Operation
from ...memory.state import Memory
from ...video.pictures import View
from ..common.toolkit import Toolkit
from ..fusion.belief import Fused
from .sources import Source

Chances = dict[str, float]
"""By value of a claim."""


@dataclass(frozen=True)
class Inquiry:
    """A claim, as it is put to a vision model."""

    claim: Claim
    probe: Probe
    values: Mapping[str, str]
    """The claim's value that each of the probe's options stands for."""


class Check(ABC):
    """Only `inquiry` must be written. The rest suits a claim that is simply true or false."""

    sources: ClassVar[Mapping[Verifier, Sequence[Source]]] = {}
    """What each verifier consults beside its vision model."""
    stakes: ClassVar[float] = 1.0
    """How much of a data set a wrong one spoils, where a wrong object is 1."""
    changes_over_time: ClassVar[bool] = False
    """Such claims are the first to get a look at a second frame."""
    rejectable: ClassVar[bool] = True
    """If not, a wrong one with no correction is a question."""
    mutual: ClassVar[bool] = False
    """Whether claims of this kind are each other's premises."""

    @abstractmethod
    def inquiry(self, memory: Memory, claim: Claim, views: tuple[View, ...]) -> Inquiry | None:
        """What to ask about these pictures of its subjects. None if they cannot tell."""

    def propose(self, role: Verifier, memory: Memory, kit: Toolkit) -> Sequence[Operation]:
        """New claims of this kind, with their repairs. Every verifier asks, in every round.

        One that is proposed without evidence is then put to the verifiers like any other.
        """
        return ()

    def needs_look(self, role: Verifier, memory: Memory, kit: Toolkit, claim: Claim) -> bool:
        """Whether that verifier's vision model is worth a call."""
        return True

    def sight(self, memory: Memory, claim: Claim) -> str | None:
        """What the whole scene must show if the claim is right, as in "a red car"."""
        return None

    def interpret(self, chances: Chances, claim: Claim, answer: Answer) -> Chances:
        """The chances that the model gave, with its habits taken out: Parse in Eq. 5."""
        return chances

    def reason(self, inquiry: Inquiry, support: float, rivals: Chances) -> str:
        claimed = inquiry.claim.value
        shown = sorted([(claimed, support), *list(rivals.items())[:2]], key=lambda item: -item[1])
        return ", ".join(
            f"{lexicon.spoken(value)} {chance:.0%}"
            for value, chance in shown
            if chance >= 0.05 or value == claimed
        )

    def table(self, memory: Memory, claim: Claim) -> str:
        """Which of the method's `weights` its evidence is fused with."""
        return claim.type

    def corrections(self, memory: Memory, claim: Claim) -> Sequence[str]:
        """The values that the arbiter may write."""
        return memory.allowed_values(claim)

    def kin(self, memory: Memory, claim: Claim) -> tuple[str, ...]:
        """The corrections that are likelier than others before any evidence."""
        return ()

    def asked_under(self, memory: Memory, claim: Claim) -> Sequence[Claim]:
        """Claims that word its probe without being its premises."""
        return ()

    def may_reject(self, memory: Memory, claim: Claim, labels: Sequence[Fused]) -> bool:
        """It may have failed only because it was asked about under a wrong name.

        `labels` are those of its subjects that nobody has settled.
        """
        return all(label.belief >= 0.5 for label in labels)


class ChoiceCheck(Check):
    """For a claim whose probe has exactly one right option, or else "none of these"."""

    def interpret(self, chances: Chances, claim: Claim, answer: Answer) -> Chances:
        # "None of these" takes most of a small model's chance, and says little of the claim.
        listed = max(sum(chances.values()), answer.scores.get(NONE_OF_THESE, 0) / 20, 1e-9)
        return {value: chance / listed for value, chance in chances.items()}
