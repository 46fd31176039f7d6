"""What a user may choose for an export."""

from collections.abc import Collection, Mapping
from typing import Literal, Self, get_args

from pydantic import ConfigDict, Field, PositiveInt, ValidationError

from ..memory.errors import InputError, first_problem
from ..memory.record import Record

Option = Literal["accepted_only", "pictures", "step", "split", "seed", "tolerance"]


class ExportOptions(Record):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    accepted_only: bool = False
    pictures: bool = False
    """A folder with the pictures too, for a format that is otherwise one file."""
    step: PositiveInt = 1
    """One picture in so many frames."""
    split: float = Field(0.2, ge=0, lt=1)
    """The share of the videos that is kept for validation."""
    seed: int = 0
    tolerance: float | None = Field(None, ge=0, le=25)
    """By how many per cent of its box's size an edge may be off, where a tool fills it in."""

    @classmethod
    def checked(cls, given: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate({k: v for k, v in given.items() if v is not None})
        except ValidationError as error:
            raise InputError(first_problem(error)) from error

    def chosen_beyond(self, known: Collection[Option]) -> list[Option]:
        """Those that differ from their defaults, and are not among the `known`."""
        chosen = self.model_dump(exclude_defaults=True)
        return [name for name in get_args(Option) if name in chosen and name not in known]


def flag(option: Option) -> str:
    return f"--{option.replace('_', '-')}"
