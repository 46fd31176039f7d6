"""Prints the public interface of a checkout, as facts by owner. interface.json came from:

    CHECKOUT/.venv/bin/python tests/release_1/list_interface.py CHECKOUT

with a checkout of release 1. It uses the product from outside, so every release can run it.
"""

import inspect
import io
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import chdir, redirect_stdout
from importlib import import_module
from itertools import chain
from pathlib import Path

import httpx
import numpy as np
from PIL import Image
from pydantic import TypeAdapter
from schemas import document_facts, schema_facts
from typer.main import get_command

import impact_cycle
from impact_cycle import Session, Settings, cli, edits

SESSION_MEMBERS = (
    *("__init__", "create", "all", "run", "resume", "settings", "status", "questions", "log"),
    *("graph", "ask", "answer", "apply", "configure", "delete", "export"),
)
GRAPH = {
    "entities": [
        {"id": "a", "label": "person", "boxes": [{"frame": 0, "box": [5, 5, 60, 110]}]},
        {"id": "b", "label": "bicycle", "boxes": [{"frame": 0, "box": [20, 60, 120, 115]}]}
        | {"attributes": [{"name": "color", "value": "red"}]},
    ],
    "relations": [
        {"id": "r", "subject": "a", "predicate": "ride", "object": "b", "start": 0, "end": 0}
    ],
}
QUESTION = "What is the person riding?"


def commands():
    for name, command in get_command(cli.app).commands.items():
        owner = f"command {name}"
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        for place, argument in enumerate(arguments, 1):
            yield owner, f"takes argument {place}"
            if argument.nargs == -1:
                yield owner, f"repeats argument {place}"
            if argument.required:
                yield owner, f"requires argument {place}"
        for option in (p for p in command.params if p not in arguments):
            for flag in (*option.opts, *option.secondary_opts):
                yield owner, f"takes {flag}" + ("" if option.is_flag else " VALUE")
            flag = option.opts[0]
            if option.multiple:
                yield owner, f"repeats {flag}"
            if option.required:
                yield owner, f"requires {flag}"
            if option.envvar:
                yield owner, f"reads {flag} from {option.envvar}"
            if option.default not in (None, False):
                yield owner, f"defaults to {flag} {option.default}"


def printed(*arguments):
    with redirect_stdout(io.StringIO()) as output:
        get_command(cli.app).main([*arguments, "--json"], standalone_mode=False)
    return json.loads(output.getvalue())


def json_outputs():
    starting = ["data/a.png", "--graph", "data/a.graph.json", "--backend", "none"]
    status = printed("run", *starting)
    yield from document_facts("output of run", status)
    yield from document_facts("output of run --dry-run", printed("run", *starting, "--dry-run"))
    session = status["session"]
    for arguments in (
        ["resume", session],
        ["answer", session, "q-c1", "yes"],
        ["set-box", session, "a", "0", "6,6,60,110"],
        *([name, session] for name in ("status", "questions", "claims", "log")),
        ["ask", session, QUESTION],
        ["export", session, "-o", "exported.json"],
        ["sessions"],
        ["delete", session],
        ["batch", "data", "--graphs", "data", "--backend", "none"],
    ):
        yield from document_facts(f"output of {arguments[0]}", printed(*arguments))
    results = printed("eval", "data", "--backend", "none", "--start", "labels", "--no-compare")
    # Which weights a fit has is data, and changes with a refit.
    results["settings"]["method"]["weights"] = {}
    yield from document_facts("output of eval", results)


def signature_facts(owner, function):
    for place, (name, parameter) in enumerate(inspect.signature(function).parameters.items()):
        yield owner, f"takes {name}"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield owner, f"takes {name} in place {place}"
        optional = parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL)
        if parameter.default is parameter.empty and not optional:
            yield owner, f"requires {name}"
        elif isinstance(parameter.default, bool | str):
            yield owner, f"defaults to {name}={parameter.default}"


def python_names():
    for module, owner in ((impact_cycle, "impact_cycle"), (edits, "impact_cycle.edits")):
        for name in module.__all__:
            yield owner, f"has {name}"
            if name.endswith("Error"):
                bases = getattr(module, name).__mro__[1:]
                yield from ((f"{owner}.{name}", f"is a {base.__name__}") for base in bases)
            elif hasattr(edit := getattr(module, name), "model_fields") and module is edits:
                yield f"{owner}.{name}", f"is the op {edit.model_fields['op'].default}"
    for name in SESSION_MEMBERS:
        yield "Session", f"has {name}"
        if callable(member := getattr(Session, name)):
            yield from signature_facts(f"Session.{name}", member)


def python_results():
    session = Session.create(
        "data/a.png", graph="data/a.graph.json", settings=Settings(backend="none")
    )
    yield "Session", f"has an id of type {type(session.id).__name__}"
    for name in ("run", "status", "questions", "log", "graph", "export"):
        yield from document_facts(f"Session.{name}()", getattr(session, name)())
    yield from document_facts("Session.ask()", session.ask(QUESTION))
    yield from signature_facts("Session.export().save", session.export().save)


def settings_and_edits():
    for owner, kind in (("settings", Settings), ("edit", edits.Edit)):
        schema = TypeAdapter(kind).json_schema()
        yield from schema_facts(owner, schema, schema, given=True)


def studio(checkout):
    for name, entry in json.loads((checkout / "langgraph.json").read_bytes())["graphs"].items():
        module, attribute = entry["path"].split(":")
        graph = getattr(import_module(module), attribute)
        yield from ((f"Studio's {name}", f"has the node {node}") for node in graph.nodes)
        for part in ("input", "context"):
            schema = getattr(graph, f"get_{part}_jsonschema")()
            yield from schema_facts(f"Studio's {name} {part}", schema, schema, given=True)


def served_description():
    program = [sys.executable, "-c", "from impact_cycle.cli import main; main()"]
    command = [*program, "review", "--port", "0", "--no-browser", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            text = ""
            while not text.endswith("}\n") and (line := server.stdout.readline()):
                text += line
            url = json.loads(text)["url"]
            return httpx.get(f"{url}openapi.json", timeout=300, trust_env=False).json()
        finally:
            server.kill()


def routes():
    api = served_description()
    for path, methods in api["paths"].items():
        for method, route in methods.items():
            owner = f"{method.upper()} {path}"
            yield owner, "is served"
            for parameter in route.get("parameters", ()):
                name = parameter["name"]
                yield from schema_facts(f"{owner} ?{name}", parameter["schema"], api, given=True)
                if parameter.get("required"):
                    yield owner, f"requires {name}"
            if route.get("requestBody", {}).get("required"):
                yield owner, "requires a body"
            parts = {"body": route.get("requestBody", {}), "reply": route["responses"]["200"]}
            for name, part in parts.items():
                for content in part.get("content", {}).values():
                    schema = content["schema"]
                    yield from schema_facts(f"{owner} {name}", schema, api, given=name == "body")


def main():
    checkout, facts = Path(sys.argv[1]).resolve(), defaultdict(set)
    assert Path(impact_cycle.__file__).is_relative_to(checkout), "use the checkout's own Python"
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["IMPACT_CYCLE_STORE"] = "store"
        Path("data").mkdir()
        noise = np.random.default_rng(0).integers(0, 255, (120, 160, 3), np.uint8)
        Image.fromarray(noise).save("data/a.png")
        Path("data/a.graph.json").write_text(json.dumps(GRAPH))
        parts = commands, json_outputs, python_names, python_results, settings_and_edits, routes
        for owner, fact in chain(*(part() for part in parts), studio(checkout)):
            facts[owner].add(fact)
    lines = (f"{json.dumps(owner)}: {json.dumps(sorted(facts[owner]))}" for owner in sorted(facts))
    print("{", ",\n".join(lines), "}", sep="\n")


if __name__ == "__main__":
    main()
