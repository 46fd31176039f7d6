"""The base of everything that the memory stores."""

from typing import Any

from pydantic import BaseModel, ConfigDict

Json = dict[str, Any]


class Record(BaseModel):
    """Immutable in the program, plain JSON in the store."""

    # A command uses few of these classes, and building them all would delay its start.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    def to_json(self) -> Json:
        return self.model_dump(mode="json")
