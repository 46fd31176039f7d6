"""One request and its reply, through LangChain's client for OpenAI or Gemini."""

import base64
import json
import logging
import os
import threading
from collections.abc import Collection, Sequence
from contextvars import Context
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...memory.record import Json
from ..protocols import Usage
from .endpoint import Endpoint
from .errors import OptionalField, one_line, reveal_error_in_body
from .prices import LETTERS_A_TOKEN, TOKENS_A_PICTURE, TOKENS_A_REPLY
from .providers import without_keys
from .schema import without_bounds

REFUSED = "the model refused"
CUT_OFF = "the reply was cut off (raise max_reply_tokens, or lower reasoning_effort)"
CROWDED_OUT = (
    "Ollama may have dropped pictures for lack of context "
    "(raise OLLAMA_CONTEXT_LENGTH, or lower pictures_per_request)"
)
OLLAMA_CONTEXT, OLLAMA_PICTURE = 4096, 768
"""In tokens: its shortest default context, and what it counts for a picture."""

_building = threading.Lock()


@dataclass(frozen=True)
class Query:
    instructions: str
    parts: Sequence[str | bytes]
    """Text and JPEG pictures."""
    schema: Json

    def tokens(self, a_picture: int) -> int:
        parts = self.instructions, *self.parts
        return sum(len(p) // LETTERS_A_TOKEN if isinstance(p, str) else a_picture for p in parts)

    @property
    def expected_usage(self) -> Usage:
        return Usage(input_tokens=self.tokens(TOKENS_A_PICTURE), output_tokens=TOKENS_A_REPLY)


@dataclass(frozen=True)
class Completion:
    rows: list[Any]
    usage: Usage
    """Already counted, as the call is."""
    failure: str = ""


def send(endpoint: Endpoint, query: Query, left_out: Collection[OptionalField]) -> Completion:
    from langchain_core.messages import HumanMessage, SystemMessage
    from langsmith import tracing_context

    with _building:
        # A server of one's own needs no key, but the SDKs insist on one.
        chat = _chat_model(endpoint, endpoint.provider.key or "none")
    # Where the context is short, Ollama drops everything but the system message and the last part.
    messages = [SystemMessage(query.instructions), HumanMessage([*map(_block, query.parts)])]
    schema = without_bounds(query.schema) if "bounds" in left_out else query.schema
    # Ollama knows only the older name of this limit, which OpenAI's newer models refuse.
    old_limit = endpoint.max_reply_tokens if endpoint.elsewhere else None
    extra = {"max_tokens": old_limit} if old_limit and "max_tokens" not in left_out else None

    def exchange() -> Completion:
        # A trace would carry the pictures to a third party that nobody chose.
        with tracing_context(enabled=False):
            if endpoint.backend == "openai":
                return _ask_openai(chat, messages, schema, extra, query.tokens(OLLAMA_PICTURE))
            return _ask_gemini(chat, messages, schema)

    # An empty context also keeps the graph's callbacks from seeing them.
    return Context().run(exchange)


@cache
def _chat_model(endpoint: Endpoint, key: str) -> Any:
    """No temperature, which some models forbid, and no retries but ours, which are counted."""
    common: Json = {
        "model": endpoint.model,
        "base_url": endpoint.base_url,
        "api_key": key,
        "timeout": endpoint.timeout,
        "max_tokens": endpoint.max_reply_tokens,
        "reasoning_effort": endpoint.reasoning_effort,
        "disable_streaming": True,
    }
    if endpoint.backend == "openai":
        from langchain_openai import ChatOpenAI
        from openai import DefaultHttpxClient

        http = DefaultHttpxClient(
            event_hooks={"response": [reveal_error_in_body]},
            proxy=os.environ.get("OPENAI_PROXY") or None,
        )
        # Chat Completions is what vLLM, Ollama and llama.cpp speak too.
        return ChatOpenAI(
            **common, max_retries=0, use_responses_api=False, http_client=http, openai_proxy=None
        )
    from langchain_google_genai import ChatGoogleGenerativeAI

    # It logs two lines for each blocked request. The session's status says it once.
    logging.getLogger(ChatGoogleGenerativeAI.__module__).addFilter(
        lambda record: "produced an empty response" not in record.getMessage()
    )
    # This SDK counts the first try among the retries.
    return ChatGoogleGenerativeAI(
        **common, max_retries=1, vertexai=False, use_interactions_api=False
    )


def _block(part: str | bytes) -> Json:
    if isinstance(part, str):
        return {"type": "text", "text": part}
    url = f"data:image/jpeg;base64,{base64.b64encode(part).decode()}"
    return {"type": "image_url", "image_url": {"url": url}}


def _ask_openai(
    chat: Any, messages: list[Any], schema: Json, extra: Json | None, tokens_sent: int
) -> Completion:
    from openai import ContentFilterFinishReasonError, LengthFinishReasonError

    strict = {"name": schema["title"], "schema": schema, "strict": True}
    response_format = {"type": "json_schema", "json_schema": strict}
    try:
        reply = chat.invoke(messages, response_format=response_format, extra_body=extra)
    except LengthFinishReasonError as error:
        spent = error.completion.usage
        tokens = (spent.prompt_tokens, spent.completion_tokens) if spent else (0, 0)
        return Completion([], Usage(input_tokens=tokens[0], output_tokens=tokens[1]), CUT_OFF)
    except ContentFilterFinishReasonError:
        return Completion([], Usage(), f"{REFUSED}: content filter")
    if refusal := reply.additional_kwargs.get("refusal"):
        return _read(reply, schema, f"{REFUSED}: {one_line(refusal)}")
    # Ollama does not say that it shortened a request. Only its count of tokens shows it.
    is_ollama = reply.response_metadata.get("system_fingerprint") == "fp_ollama"
    tokens_read = (reply.usage_metadata or {}).get("input_tokens", 0)
    shortened = is_ollama and 0 < tokens_read <= OLLAMA_CONTEXT < tokens_sent
    return _read(reply, schema, CROWDED_OUT if shortened else "")


def _ask_gemini(chat: Any, messages: list[Any], schema: Json) -> Completion:
    reply = chat.invoke(
        messages, response_mime_type="application/json", response_json_schema=schema
    )
    # A reply that was cut off can still parse, and a blocked prompt has no finish at all.
    blocked = (reply.response_metadata.get("prompt_feedback") or {}).get("block_reason")
    finish = reply.response_metadata.get("finish_reason") or (
        "STOP"
        if reply.text
        else f"blocked, {getattr(blocked, 'value', blocked) or 'with no reason'}"
    )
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
        said = one_line(text)[:80] or "it is empty"
        return Completion([], usage, f"the reply is not the JSON asked for: {said}")
    return Completion(rows, usage)
