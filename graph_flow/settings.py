"""A session's settings. They are stored with it, so they never hold a key."""

from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, model_validator

from ..agents.method import PRESETS, Method
from ..memory.errors import InputError, first_problem
from ..memory.record import Record


class Settings(Record):
    model_config = ConfigDict(extra="forbid")

    backend: Literal["local", "none"] = Field(
        "local", description="Where the models run. `none` sends every claim to a person."
    )
    model: str | None = Field(None, description="The vision model: a hub name or a folder.")
    detector: str | None = Field(None, description="The object detector: a hub name or a folder.")
    ontology: str | None = Field(None, description="coco, vidor, pvsg, or the path of a file.")
    preset: Literal["default", "paper"] = Field(
        "default", description="`paper` is the paper's procedure; `default` measures better."
    )
    method: Method = Field(Method(), description="Departures from the preset.")

    @model_validator(mode="before")
    @classmethod
    def _start_from_preset(cls, values: Any) -> Any:
        if isinstance(values, dict) and isinstance(method := values.get("method") or {}, dict):
            return values | {"method": PRESETS.get(str(values.get("preset")), {}) | method}
        return values

    @classmethod
    def checked(cls, values: object) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(f"bad setting {first_problem(error)}") from error
