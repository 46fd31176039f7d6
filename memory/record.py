"""The base of everything that the memory stores."""

from typing import Any

from pydantic import BaseModel, ConfigDict

Json = dict[str, Any]


class Record(BaseModel):
    """Immutable in the program, plain JSON in the store."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def to_json(self) -> Json:
        return self.model_dump(mode="json")
