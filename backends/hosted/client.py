"""One request to OpenAI or Gemini: pictures and text in, JSON out, with retries."""

import base64
import json
import random
import threading
import time
from collections.abc import Sequence
from contextvars import Context
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...memory.errors import BackendError
from ...memory.record import Json
from ..gate import Gate
from ..protocols import Usage
from .errors import Trouble, diagnose, one_line
from .providers import PROVIDERS, without_keys

FIRST_WAIT = 1.0
LONGEST_WAIT = 120.0
"""A provider that asks for more has a quota that is used up: stopping says so sooner."""
CUT_OFF, REFUSED = "the reply was cut off", "the model refused"

_building = threading.Lock()


@dataclass(frozen=True)
class Endpoint:
    backend: str
    model: str
    base_url: str
    timeout: float
    max_reply_tokens: int | None

    def key_problem(self) -> str | None:
        provider = PROVIDERS[self.backend]
        variable = provider.key_variables[0]
        if not provider.key and self.base_url == provider.base_url:
            return f"the {self.backend} backend needs a key: set {variable}"
        if not all("!" <= letter <= "~" for letter in provider.key):
            return f"{variable} has a space or another character that no key has"
        return None


@dataclass(frozen=True)
class Completion:
    rows: list[Any]
    usage: Usage
    """Already counted, as the call is."""
    failure: str = ""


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


class HostedClient:
    def __init__(self, endpoint: Endpoint, retries: int, gate: Gate) -> None:
        self.provider = PROVIDERS[endpoint.backend]
        self.concurrency = gate.traffic.concurrency
        self._endpoint, self._retries, self._gate = endpoint, retries, gate
        # Two servers may hold different models under one name.
        elsewhere = endpoint.base_url != self.provider.base_url
        self.name = f"{endpoint.backend}:{endpoint.model}" + f" at {endpoint.base_url}" * elsewhere
        self._given_up: str | None = None

    def complete(self, parts: Sequence[str | bytes], schema: Json) -> Completion:
        """`parts` are text and JPEG pictures. Raises BackendError when trying again is no use."""
        if problem := self._endpoint.key_problem():
            raise BackendError(problem)
        with _building:
            # A server of one's own needs no key, but the SDKs insist on one.
            chat = _chat_model(self._endpoint, self.provider.key or "none")
        tries = 0
        while True:
            with self._gate.slot(self.name):
                if self._given_up:
                    raise BackendError(self._given_up)
                self._gate.spend()
                try:
                    completion = _send(self._endpoint.backend, chat, parts, schema)
                except Exception as error:
                    # Not chained: a traceback would print the provider's text, key and all.
                    trouble = diagnose(error, self._endpoint.timeout)
                else:
                    self._gate.count(completion.usage)
                    return completion
                tries += 1
                self._give_up_if_hopeless(trouble, tries)
                self._gate.hold_back(self.name, trouble.wait or 0)
            if not trouble.wait:
                time.sleep(min(FIRST_WAIT * 2 ** (tries - 1), 30) * random.uniform(0.75, 1.25))

    def _give_up_if_hopeless(self, trouble: Trouble, tries: int) -> None:
        if trouble.about_key:
            remark = f"check {self.provider.key_variables[0]}"
        elif not trouble.passing:
            remark = "not tried again"
        elif (trouble.wait or 0) > LONGEST_WAIT:
            remark = f"it asks for a wait of {trouble.wait:.0f} s"
        elif tries > self._retries:
            remark = f"tried {tries} time(s)"
        else:
            return
        self._given_up = f"{self.name}: {trouble.cause} ({remark})"
        raise BackendError(self._given_up)


@cache
def _chat_model(endpoint: Endpoint, key: str) -> Any:
    """No temperature, which some models forbid, and no retries but ours, which are counted."""
    common: Json = {
        "model": endpoint.model,
        "base_url": endpoint.base_url,
        "api_key": key,
        "timeout": endpoint.timeout,
        "max_tokens": endpoint.max_reply_tokens,
        "disable_streaming": True,
    }
    if endpoint.backend == "openai":
        from langchain_openai import ChatOpenAI

        # Chat Completions is what vLLM, Ollama and llama.cpp speak too.
        return ChatOpenAI(**common, max_retries=0, use_responses_api=False)
    from langchain_google_genai import ChatGoogleGenerativeAI

    # This SDK counts the first try among the retries.
    return ChatGoogleGenerativeAI(
        **common, max_retries=1, vertexai=False, use_interactions_api=False
    )


def _block(part: str | bytes) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    url = f"data:image/jpeg;base64,{base64.b64encode(part).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _send(backend: str, chat: Any, parts: Sequence[str | bytes], schema: Json) -> Completion:
    from langchain_core.messages import HumanMessage
    from langsmith import tracing_context

    def exchange() -> Completion:
        # A trace would carry the pictures to a third party that nobody chose.
        with tracing_context(enabled=False):
            ask = _ask_openai if backend == "openai" else _ask_gemini
            return ask(chat, [HumanMessage([_block(part) for part in parts])], schema)

    # An empty context also keeps the graph's callbacks from seeing them.
    return Context().run(exchange)


def _ask_openai(chat: Any, messages: list[Any], schema: Json) -> Completion:
    from openai import ContentFilterFinishReasonError, LengthFinishReasonError

    strict = {"name": schema["title"], "schema": schema, "strict": True}
    try:
        reply = chat.invoke(
            messages, response_format={"type": "json_schema", "json_schema": strict}
        )
    except LengthFinishReasonError as error:
        spent = error.completion.usage
        tokens = (spent.prompt_tokens, spent.completion_tokens) if spent else (0, 0)
        return Completion([], Usage(input_tokens=tokens[0], output_tokens=tokens[1]), CUT_OFF)
    except ContentFilterFinishReasonError:
        return Completion([], Usage(), f"{REFUSED}: content filter")
    refusal = reply.additional_kwargs.get("refusal")
    return _read(reply, schema, f"{REFUSED}: {one_line(refusal)}" if refusal else "")


def _ask_gemini(chat: Any, messages: list[Any], schema: Json) -> Completion:
    reply = chat.invoke(
        messages, response_mime_type="application/json", response_json_schema=schema
    )
    # A reply that was cut off can still parse, and a blocked prompt has no finish at all.
    finish = reply.response_metadata.get("finish_reason") or ("STOP" if reply.text else "blocked")
    failure = {"STOP": "", "MAX_TOKENS": CUT_OFF}.get(finish, f"{REFUSED}: {one_line(finish)}")
    return _read(reply, schema, failure)


def _read(reply: Any, schema: Json, failure: str) -> Completion:
    spent = reply.usage_metadata or {}
    usage = Usage(**{side: spent.get(side, 0) for side in ("input_tokens", "output_tokens")})
    if failure:
        return Completion([], usage, failure)
    # A server that ignores the schema lets its model put the JSON in a code fence.
    text = without_keys(reply.text).strip().strip("`").removeprefix("json")
    try:
        document = json.loads(text)
    except ValueError:
        document = None
    rows = document.get(schema["title"]) if isinstance(document, dict) else document
    if not isinstance(rows, list):
        return Completion([], usage, f"the reply is not the JSON asked for: {one_line(text)[:80]}")
    return Completion(rows, usage)
