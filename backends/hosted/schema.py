"""The shape of a reply: asked for as a JSON schema, and checked again, as servers may ignore it."""

from typing import Any

from pydantic import ValidationError

from ...memory.record import Json
from .errors import one_line

BOUNDS = ("minimum", "maximum", "minItems", "maxItems")
"""What OpenAI and Gemini both document. Gemini has no `exclusiveMinimum`, for one."""
CONFIDENCE: Json = {"type": "number", "minimum": 0, "maximum": 1}


def list_schema(name: str, fields: dict[str, Json]) -> Json:
    """One list of flat rows, every field required: what both providers' strict modes accept."""

    def closed(properties: dict[str, Json]) -> Json:
        return {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }

    return {"title": name} | closed({name: {"type": "array", "items": closed(fields)}})


def without_bounds(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return {key: without_bounds(value) for key, value in schema.items() if key not in BOUNDS}


def row_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    if problem["loc"] == ("confidence",) and problem["type"] != "missing":
        return f"a confidence is not from 0 to 1: {one_line(problem['input'])[:20]}"
    return f"an item of the reply is malformed: {(problem['loc'] or ['it'])[0]} is wrong or missing"
