"""A session's settings. They are stored with it, so they never hold a key."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    WithJsonSchema,
    model_validator,
)

from ..agents.fusion.fitted import Profiles, method_for
from ..agents.method import Method
from ..backends.hosted.prices import Price
from ..backends.hosted.providers import PROVIDERS, ReasoningEffort, without_keys
from ..backends.local.detector import DEFAULT_DETECTOR
from ..backends.local.segmenter import DEFAULT_SIZE
from ..backends.local.vision import DEFAULT_MODEL
from ..backends.profiles import Profile, profile_of
from ..backends.protocols import Usage
from ..contracts.authority import VERIFIERS
from ..memory.errors import InputError, all_problems
from ..memory.record import Json, Record

HOSTED_CALLS = 1000
"""The budget of a session that sets none."""
CASCADE = "cascade"
CHOOSERS = (*VERIFIERS, CASCADE)
"""Whatever may have a model apart from the session's."""


def _without_key(text: str) -> str:
    if without_keys(text) != text:
        raise ValueError("this holds a key, and settings are stored: keep keys in the environment")
    return text


def _plain_address(url: str) -> str:
    # No message repeats the URL, since that is where a key would be.
    if any(sign in url for sign in "@?#"):
        raise ValueError("a URL is stored, so it may hold no password or query: set the key apart")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise ValueError("give a whole URL, such as http://localhost:8000/v1")
    return url.rstrip("/")


def _form_for_method() -> Json:
    """Without defaults: a form would send them back, and they would undo the chosen preset."""
    schema = Method.model_json_schema()
    for field in schema["properties"].values():
        field.pop("default", None)
    return schema


# A form sends an empty string for a field that was left alone.
BLANK = BeforeValidator(lambda value: (value.strip() or None) if isinstance(value, str) else value)
ANY_CASE = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
Name = Annotated[Annotated[str, AfterValidator(_without_key)] | None, BLANK]
Url = Annotated[
    Annotated[str, AfterValidator(_without_key), AfterValidator(_plain_address)] | None, BLANK
]
Dollars = Annotated[Annotated[float, Field(ge=0, allow_inf_nan=False)] | None, BLANK]


class Choice(Record):
    """One verifier's model, or the cascade's. What is left empty follows the session."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    backend: Annotated[Literal["local", "openai", "gemini"] | None, BLANK, ANY_CASE] = Field(
        None, description="Where the model runs."
    )
    model: Name = Field(None, description="The vision model.")
    base_url: Url = Field(None, description="The address of its server.")
    input_price: Dollars = Field(None, description="US dollars for a million tokens sent to it.")
    output_price: Dollars = Field(None, description="US dollars for a million tokens from it.")


class Settings(Record):
    """The models, the vocabulary and the method of one session."""

    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    backend: Annotated[Literal["local", "openai", "gemini", "none"], ANY_CASE] = Field(
        "local",
        description="Where the models run. `openai` and `gemini` are sent pictures of the video; "
        "`none` sends every claim to a person.",
    )
    model: Name = Field(
        None, description="The vision model: the provider's name for it, a hub name or a folder."
    )
    base_url: Url = Field(
        None, description="Another address for a hosted backend, such as vLLM's or Ollama's."
    )
    detector: Name = Field(
        None, description="A local detector: a hub name or a folder. Empty: the backend's own."
    )
    embedder: Name = Field(
        None,
        description="The model that finds look-alikes: a hub name, a folder, or `none`. "
        "Empty: DINOv2 beside the default local model, and otherwise none.",
    )
    segmenter: Name = Field(
        None,
        description="The SAM 2.1 that follows objects and makes masks: a hub name or a folder.",
    )
    segmenter_size: int = Field(
        DEFAULT_SIZE,
        ge=256,
        le=2048,
        multiple_of=128,
        description="The side of the square that it sees. 1024 is finer, and much slower.",
    )
    ontology: Name = Field(
        None, description="coco, vidor, pvsg, action_genome, or the path of a file."
    )
    extend: bool = Field(
        False, description="With a graph, the constructor also adds attributes and relations to it."
    )
    fps: Annotated[Annotated[float, Field(ge=0.001, le=10_000)] | None, BLANK] = Field(
        None, description="Frames a second of a folder of frames. Empty: what its seqinfo.ini says."
    )
    preset: Annotated[Literal["default", "paper"], ANY_CASE] = Field(
        "default", description="`paper` is the paper's procedure; `default` measures better."
    )
    max_calls: Annotated[Annotated[int, Field(ge=0)] | None, BLANK] = Field(
        None,
        description="Stop, resumably, at this many model calls in the session. "
        f"Empty: {HOSTED_CALLS} hosted calls, and any number of local ones.",
    )
    max_cost: Dollars = Field(
        None,
        description="Stop, resumably, before hosted models cost more US dollars than this. "
        "In a batch it holds for all the videos together.",
    )
    input_price: Dollars = Field(
        None, description="US dollars for a million tokens sent. Empty: the listed price."
    )
    output_price: Dollars = Field(
        None, description="US dollars for a million tokens received. Empty: the listed price."
    )
    coarse_crops: bool = Field(
        True, description="A local SmolVLM encodes crops on a coarser grid, which is faster."
    )
    concurrency: int = Field(8, ge=1, le=256, description="Hosted requests under way at once.")
    questions_per_request: int = Field(
        60, ge=1, le=500, description="Lower it for a hosted model with a small context."
    )
    pictures_per_request: int = Field(
        10, ge=1, le=100, description="Lower it for a hosted model with a small context."
    )
    reasoning_effort: Annotated[ReasoningEffort | None, BLANK, ANY_CASE] = Field(
        None, description="How long a hosted model thinks. Empty: the model's own default."
    )
    pixel_boxes: Annotated[bool | None, BLANK] = Field(
        None,
        description="Ask a hosted model for boxes in pixels, not on a scale of 0 to 1000. "
        "Empty: only Qwen2.5-VL.",
    )
    max_reply_tokens: Annotated[Annotated[int, Field(ge=1)] | None, BLANK] = Field(
        None, description="Cut off a hosted model that rambles. Empty: the server's own limit."
    )
    timeout: float = Field(120, gt=0, le=86400, description="Seconds to wait for a hosted reply.")
    retries: int = Field(
        4, ge=0, le=20, description="Further tries after a time-out, a 429 or a server's error."
    )
    local_grounding: Choice = Field(Choice(), description="A model of its own for this verifier.")
    temporal_consistency: Choice = Field(
        Choice(), description="A model of its own for this verifier."
    )
    global_audit: Choice = Field(Choice(), description="A model of its own for this verifier.")
    cascade: Choice = Field(
        Choice(), description="A hosted model for the claims that the others leave in doubt."
    )
    method: Annotated[Method, WithJsonSchema(_form_for_method())] = Field(
        default_factory=Method, description="Departures from the preset."
    )

    @model_validator(mode="wrap")
    @classmethod
    def _start_from_preset(cls, values: Any, validate: ModelWrapValidatorHandler[Self]) -> Self:
        """The method is the preset's, then what was fitted to these models, then what is given."""
        if not isinstance(values, dict) or not isinstance(
            given := values.get("method") or {}, dict
        ):
            return validate(values)
        models = validate(values | {"method": {}})
        return validate(values | {"method": method_for(models.preset, models.profiles(), given)})

    @model_validator(mode="after")
    def _addresses_are_used(self) -> Self:
        """An address that was ignored would send pictures somewhere else than was meant."""
        if self.backend == "none":
            return self
        choices = [self.choice_for(role) for role in ("memory_constructor", *CHOOSERS)]
        used = {choice.base_url for choice in choices if choice}
        for prefix, given in [("", self), *((f"{v}.", getattr(self, v)) for v in CHOOSERS)]:
            if given.base_url and given.base_url not in used:
                raise ValueError(f"{prefix}base_url: it needs the backend openai or gemini")
        return self

    @model_validator(mode="after")
    def _cascade_can_work(self) -> Self:
        if self.cascade == Choice():
            return self
        if self.cascade.backend not in PROVIDERS:
            raise ValueError("cascade.backend: it must be openai or gemini")
        if self.method.fusion == "votes" or "local_grounding" not in self.method.verifiers:
            raise ValueError("cascade: it needs calibrated fusion and the verifier local_grounding")
        if self.backend == "none":
            raise ValueError("cascade: it follows other models, and the backend none has no model")
        return self

    @model_validator(mode="after")
    def _prices_come_in_pairs(self) -> Self:
        for prefix, given in [("", self), *((f"{v}.", getattr(self, v)) for v in CHOOSERS)]:
            if (given.input_price is None) != (given.output_price is None):
                raise ValueError(f"give both {prefix}input_price and {prefix}output_price")
        return self

    @classmethod
    def checked(cls, values: object) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(f"bad setting {without_keys(all_problems(error))}") from None

    def choice_for(self, role: str) -> Choice | None:
        """The model that an agent uses, if any. A hosted one comes with its name and address."""
        if self.backend == "none" or (role == CASCADE and not self.cascade.backend):
            return None
        own: Choice = getattr(self, role) if role in CHOOSERS else Choice()
        backend = own.backend or self.backend
        model = own.model or (self.model if backend == self.backend else None)
        if (provider := PROVIDERS.get(backend)) is None:
            return Choice(backend=backend, model=model)
        shared = self.base_url if self.backend in (backend, "local") else None
        try:
            url = own.base_url or shared or _plain_address(_without_key(provider.usual_url))
        except ValueError as error:
            raise InputError(f"{provider.url_variables[0]}: {error}") from None
        return Choice(backend=backend, model=model or provider.model, base_url=url)

    def price_given(self, role: str) -> Price | None:
        """The user's own, for that agent's model or else for all."""
        for given in (getattr(self, role) if role in CHOOSERS else self, self):
            if given.input_price is not None and given.output_price is not None:
                return Price(given.input_price, given.output_price)
        return None

    def local_model(self, role: str) -> str | None:
        choice = self.choice_for(role)
        return (choice.model or DEFAULT_MODEL) if choice and choice.backend == "local" else None

    def local_detector(self, role: str) -> str | None:
        """None where the hosted model finds the objects itself, or there is no model."""
        if self.choice_for(role) is None:
            return None
        return self.detector or (None if self.is_hosted(role) else DEFAULT_DETECTOR)

    def profiles(self, lookup: Callable[[str], Profile | None] = profile_of) -> Profiles:
        """Only local models have any: over a network, even the same weights answer another way."""
        vision = {role: self.local_model(role) for role in VERIFIERS}
        detector = self.local_detector("local_grounding")
        return Profiles(
            {role: lookup(name) if name else None for role, name in vision.items()},
            lookup(detector) if detector else None,
        )

    def departures(self) -> Json:
        """The part of the method that came with neither the preset nor the models."""
        usual = Method(**method_for(self.preset, self.profiles(), {})).to_json()
        own = {name: v for name, v in self.method.to_json().items() if v != usual[name]}
        if tables := own.get("weights"):
            own["weights"] = {t: row for t, row in tables.items() if row != usual["weights"].get(t)}
        return own

    def is_hosted(self, role: str) -> bool:
        choice = self.choice_for(role)
        return choice is not None and choice.backend in PROVIDERS

    @property
    def budget(self) -> int:
        return HOSTED_CALLS if self.max_calls is None else self.max_calls

    def spent(self, usage: Mapping[str, Usage]) -> int:
        """A long video needs thousands of local calls, which cost only time: by default none
        counts against the budget."""
        return sum(
            used.calls
            for agent, used in usage.items()
            if self.max_calls is not None or self.is_hosted(agent)
        )

    def pinned(self) -> Self:
        """With hosted defaults written out, so that another shell or release cannot move them."""
        values = self.to_json()
        for role in ("memory_constructor", *CHOOSERS):
            choice = self.choice_for(role)
            if choice is None or choice.backend not in PROVIDERS:
                continue
            if role not in CHOOSERS:
                values |= choice.model_dump(include={"backend", "model", "base_url"})
            elif choice.backend != self.backend:
                values[role]["model"] = choice.model
                if self.backend != "local" or not self.base_url:
                    values[role]["base_url"] = choice.base_url
        return self.checked(values)
