import ast
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import zipfile

import pytest

from tests.conftest import ROOT
from tests.support.scripted import street_graph, write_json

LAYERS = [
    "memory",
    "contracts",
    "video",
    "formats",
    "prompts",
    "backends",
    "agents",
    "storage",
    "graph_flow",
    "workspace",
    "review",
    "evals",
    "cli",
]


def sources(folder):
    return [p for p in (ROOT / folder).rglob("*") if p.is_file() and "__pycache__" not in p.parts]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_folder_imports_only_from_those_above_it(layer):
    for path in (path for path in sources(layer) if path.suffix == ".py"):
        depth = len(path.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level == depth:
                assert node.module.split(".")[0] in LAYERS[: LAYERS.index(layer)], path


@pytest.mark.slow
def test_the_wheel_holds_every_file_under_one_name_and_runs_elsewhere(tmp_path, street_video):
    folders = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"][
        "package-dir"
    ]
    checkout = tmp_path / "checkout"
    for folder in folders.values():
        shutil.copytree(
            ROOT / folder, checkout / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, checkout)
    subprocess.run(
        [sys.executable, "-m", "build", "-wn", checkout], check=True, capture_output=True
    )
    with zipfile.ZipFile(next((checkout / "dist").glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == {
            f"{package.replace('.', '/')}/{path.relative_to(ROOT / folder).as_posix()}"
            for package, folder in folders.items()
            for path in sources(folder)
        }

    # Without `site`, the editable install of the checkout is out of reach.
    command = [sys.executable, "-S", "-c", "from impact_cycle.cli import main; main()"]
    graph = write_json(tmp_path / "graph.json", street_graph())
    path = os.pathsep.join([str(tmp_path / "site"), sysconfig.get_path("purelib")])
    status = subprocess.check_output(
        [*command, "run", street_video, "--graph", graph, "--backend", "none", "--json"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
    )
    assert json.loads(status)["questions"] == 9
