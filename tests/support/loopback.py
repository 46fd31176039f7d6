"""A provider on this machine that speaks OpenAI's and Gemini's wire formats.

It checks each request and builds each reply with the SDKs' own types, and answers by looking at
the pixels inside the marks, in the world of scripted.py.
"""

import base64
import json
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
from google.genai import types as gemini
from openai.types.chat import ChatCompletion
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from pydantic import TypeAdapter

from tests.support import scripted

OPENAI_REQUEST = TypeAdapter(CompletionCreateParamsNonStreaming)
TOKENS_IN, TOKENS_OUT = 100, 10


@dataclass
class Call:
    backend: str
    model: str
    key: str
    texts: list
    pictures: list
    schema: dict
    longest_reply: int | None
    instructions: str
    effort: str | None
    body: dict
    time: float = field(default_factory=time.monotonic)

    @property
    def asked(self):
        return json.loads(self.texts[-1])

    @property
    def items(self):
        return self.asked.get("items", [])


@dataclass
class Fault:
    """An HTTP error, a hang, a refusal, a cut-off reply, or a change to the rows of a good one."""

    status: int = 200
    message: str = "something went wrong"
    headers: dict = field(default_factory=dict)
    details: dict = field(default_factory=dict)
    hang: bool = False
    finish: str = "stop"
    rows: object = None
    text: str | None = None
    body: dict | None = None
    """The whole reply, as it is sent."""


def decode_picture(jpeg):
    jpeg = np.frombuffer(jpeg, np.uint8)
    return cv2.cvtColor(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), cv2.COLOR_BGR2RGB)


def read_openai(path, headers, body):
    assert path == "/v1/chat/completions"
    # Iterables in these types are validated only as they are walked.
    system, message = OPENAI_REQUEST.validate_python(body)["messages"]
    assert system["role"] == "system"
    parts = list(message["content"])
    assert body.keys() <= CompletionCreateParamsNonStreaming.__annotations__.keys()
    assert body["response_format"]["json_schema"]["strict"] and "temperature" not in body
    return Call(
        "openai",
        body["model"],
        headers["authorization"].removeprefix("Bearer "),
        [part["text"] for part in parts if "text" in part],
        [
            decode_picture(base64.b64decode(p["image_url"]["url"].split(",")[1]))
            for p in parts
            if "image_url" in p
        ],
        body["response_format"]["json_schema"]["schema"],
        body.get("max_completion_tokens"),
        system["content"],
        body.get("reasoning_effort"),
        body,
    )


def read_gemini(path, headers, body):
    assert path.startswith("/v1beta/models/") and path.endswith(":generateContent")
    (content,) = (gemini.Content.model_validate_json(json.dumps(c)) for c in body["contents"])
    config = gemini.GenerationConfig.model_validate(body["generationConfig"])
    assert config.response_mime_type == "application/json"
    return Call(
        "gemini",
        path.split("/")[-1].split(":")[0],
        headers["x-goog-api-key"],
        [part.text for part in content.parts if part.text],
        [decode_picture(p.inline_data.data) for p in content.parts if p.inline_data],
        config.response_json_schema,
        config.max_output_tokens,
        body["systemInstruction"]["parts"][0]["text"],
        config.thinking_config and config.thinking_config.thinking_level.value.lower(),
        body,
    )


def write_openai(text, finish):
    said = (
        {"content": None, "refusal": "I cannot help"} if finish == "refuse" else {"content": text}
    )
    reason = {"cut": "length", "block": "content_filter"}.get(finish, "stop")
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT}
    return ChatCompletion(
        id="chatcmpl-1",
        object="chat.completion",
        created=0,
        model="loopback",
        choices=[{"index": 0, "finish_reason": reason, "message": {"role": "assistant"} | said}],
        usage=usage | {"total_tokens": TOKENS_IN + TOKENS_OUT},
    ).model_dump_json()


def write_gemini(text, finish):
    content = {"role": "model", "parts": [{"text": text}]}
    outcome = {
        "stop": {"candidates": [{"content": content, "finish_reason": "STOP"}]},
        "cut": {"candidates": [{"content": content, "finish_reason": "MAX_TOKENS"}]},
        "refuse": {"candidates": [{"finish_reason": "SAFETY"}]},
        "block": {"prompt_feedback": {"block_reason": "PROHIBITED_CONTENT"}},
    }[finish]
    usage = {"prompt_token_count": TOKENS_IN, "candidates_token_count": TOKENS_OUT}
    reply = gemini.GenerateContentResponse(**outcome, usage_metadata=usage)
    return reply.model_dump_json(by_alias=True, exclude_none=True)


def _swapped(call, box):
    """Gemini writes a box with y first."""
    return [box[1], box[0], box[3], box[2]] if call.backend == "gemini" else list(box)


def find_objects(call):
    (picture,) = call.pictures
    sides = picture.shape[1::-1] * 2
    return [
        {
            "label": found.label,
            "box_2d": _swapped(call, [round(v) for v in np.divide(found.box, sides) * 1000]),
            "confidence": found.score,
        }
        for found in scripted.ScriptedDetector().detect(picture, ())[0]
        if found.label in call.asked["labels"]
    ]


def things_in(call, item):
    place = item["look"][0]
    index = place["picture"] - 1
    picture, about = call.pictures[index], json.loads(call.texts[index])
    grid = [_swapped(call, about["marks"][str(mark)]) for mark in place.get("marks", ())]
    sides = picture.shape[1::-1] * 2
    return [scripted.thing_in(picture, tuple(np.multiply(box, sides) / 1000)) for box in grid]


def options_of(call, item):
    options = item.get("options")
    return call.asked["lists"][options] if isinstance(options, str) else options


def tell_the_truth(call, item):
    things, options, question = things_in(call, item), options_of(call, item), item["question"]
    if options is None:
        return "A person rides a bicycle past a car.", 0.9
    if options != ["yes", "no"]:
        true = {things[0], *scripted.TRUTHS.get(things[0], ())}
        return next((option for option in options if option in true), "none of these"), 0.98
    if len(things) == 2:
        holds = any(
            things == [s, o] and f" {p} " in question for s, p, o in scripted.TRUE_RELATIONS
        )
    else:
        holds = any(thing in question for thing in things or scripted.COLOURS)
    return "yes" if holds else "no", 0.98


class Provider:
    def __init__(self, address):
        self.urls = {"openai": f"{address}/v1", "gemini": address}
        self.calls = []
        self.fault = lambda call: None
        self.answer = tell_the_truth
        self.latency = 0
        self.added_to_reply = {}
        self.under_way = self.most_at_once = 0
        self.lock, self.closing = threading.Lock(), threading.Event()

    def fail(self, fault, times=1, when=lambda call: True):
        left = iter(range(times))
        self.fault = lambda call: fault if when(call) and next(left, None) is not None else None

    def serve(self, path, headers, body):
        call = (read_gemini if "generateContent" in path else read_openai)(path, headers, body)
        with self.lock:
            self.calls.append(call)
            fault = self.fault(call) or Fault()
            self.under_way += 1
            self.most_at_once = max(self.most_at_once, self.under_way)
        self.closing.wait(60 if fault.hang else self.latency)
        with self.lock:
            self.under_way -= 1
        if fault.body:
            return fault.status, fault.headers, json.dumps(fault.body)
        if fault.status != 200:
            error = {"message": fault.message, "code": fault.status} | fault.details
            return fault.status, fault.headers, json.dumps({"error": error})
        (name,) = call.schema["properties"]
        rows = find_objects(call) if name == "objects" else self._answers(call)
        text = fault.text or json.dumps({name: fault.rows(rows) if fault.rows else rows})
        write = write_gemini if call.backend == "gemini" else write_openai
        return 200, {}, json.dumps(json.loads(write(text, fault.finish)) | self.added_to_reply)

    def _answers(self, call):
        said = {item["id"]: self.answer(call, item) for item in call.items}
        return [{"id": id, "answer": a, "confidence": c} for id, (a, c) in said.items()]


@contextmanager
def running_provider():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            status, headers, reply = provider.serve(self.path, self.headers, body)
            # The client may have given up.
            with suppress(ConnectionError):
                self.send_response(status)
                for name, value in (headers | {"content-type": "application/json"}).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        provider = Provider(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield provider
        finally:
            provider.closing.set()
            server.shutdown()
